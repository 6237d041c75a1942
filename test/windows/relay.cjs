// Joins the test's LSP client to a server under Wine, whose Node cannot use a Unix pipe. This file runs on both sides of a
// loopback socket. On the Windows side it starts the server with pipes, as an editor does.
const { spawn } = require('node:child_process');
const { connect, createServer } = require('node:net');

if (process.platform === 'win32') {
  const [port, cli] = process.argv.slice(2);
  const env = { ...process.env, NODE_OPTIONS: '--require C:/tools/stand-in.cjs' };
  const server = spawn(process.execPath, [cli, 'lsp', '--stdio'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
  const socket = connect(Number(port), '127.0.0.1');
  socket.pipe(server.stdin);
  server.stdout.pipe(socket);
  server.on('close', () => process.exit());
} else {
  const [node, relay, cli] = process.argv.slice(2);
  const listener = createServer((socket) => {
    process.stdin.pipe(socket).pipe(process.stdout);
    socket.on('error', () => undefined);
  });
  listener.listen(0, '127.0.0.1', () => {
    spawn('wine', [node, relay, listener.address().port, cli], { stdio: 'ignore' }).on('exit', () => process.exit());
  });
}
