-- Opens a manifest, and prints a diagnostic, a hover and the text after a fix.
vim.cmd('filetype on')
dofile('setup.lua')
vim.cmd.edit('web.yaml')
assert(vim.wait(30000, function() return #vim.diagnostic.get(0) > 0 end), 'no diagnostic arrived')
local diagnostic = vim.diagnostic.get(0)[1]
vim.api.nvim_win_set_cursor(0, { diagnostic.lnum + 1, diagnostic.col })

local _, answer = next(vim.lsp.buf_request_sync(0, 'textDocument/hover', vim.lsp.util.make_position_params(0, 'utf-16'), 30000))
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred and action.kind == 'quickfix' end })
assert(vim.wait(30000, function() return #vim.diagnostic.get(0) == 0 end), 'the fix did not clear the diagnostic')

io.stdout:write(vim.json.encode({
  rule = diagnostic.code,
  hover = answer.result.contents.value,
  text = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n') .. '\n',
}))
