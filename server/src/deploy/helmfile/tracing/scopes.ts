// Reads the structure of a Go template: which action gives the dot and each variable its value at every other action.
import { LITERAL, splitTemplate } from '../../../render/templates/actions';

export interface Action {
  /** The offset of the opening braces. */
  readonly start: number;
  /** The tokens of the pipeline, without a keyword or the variables that it sets. */
  readonly pipeline: readonly string[];
  /** The innermost of the bindings that the pipeline sees. */
  readonly scope: Binding | undefined;
  /** The innermost `range` around the action. */
  readonly loop: Action | undefined;
}

/** Gives the dot or a variable a value. */
export interface Binding {
  readonly name: string;
  /** The declaration, followed by every assignment. The list is empty for the argument of a `define`. */
  readonly setters: Action[];
  /** In a `range`, the name stands for the key or the item of the current iteration. */
  readonly part: 'whole' | 'key' | 'item';
  readonly outer: Binding | undefined;
}

const TOKEN = new RegExp(String.raw`${LITERAL}|:=|[(|,=]|\)?[^\s()|,=:"]+|\)`, 'g');
const KEYWORDS = ['if', 'with', 'range', 'define', 'block', 'end'];

/** Returns the actions of a template by their offsets. */
export function readActions(template: string): Map<number, Action> {
  const actions = new Map<number, Action>();
  const blocks: Pick<Action, 'scope' | 'loop'>[] = [];
  let current: (typeof blocks)[number] = { scope: undefined, loop: undefined };
  let start = 0;
  for (const part of splitTemplate(template)) {
    if ('action' in part) {
      const tokens: string[] = part.action.replace(/^-\s|\s-$/g, ' ').match(TOKEN) ?? [];
      const isElse = tokens[0] === 'else' && tokens.shift() !== undefined;
      const keyword = KEYWORDS.includes(tokens[0] ?? '') ? tokens.shift() : undefined;
      if (isElse) current = blocks.at(-1) ?? current;
      else if (keyword === 'end') current = blocks.pop() ?? current;
      else if (keyword) blocks.push(current);
      const setters = tokens.splice(0, tokens.findIndex((token) => token === ':=' || token === '=') + 1);
      const action = { start, pipeline: tokens, ...current };
      actions.set(start, action);
      current = { scope: bindNames(action, keyword, setters), loop: keyword === 'range' ? action : current.loop };
    }
    start += 'action' in part ? part.action.length + '{{}}'.length : part.text.length;
  }
  return actions;
}

export function findBinding(scope: Binding | undefined, name: string): Binding | undefined {
  let binding = scope;
  while (binding && binding.name !== name) binding = binding.outer;
  return binding;
}

/** Returns the scope after an action. `declaration` holds the tokens up to its `:=` or `=`. */
function bindNames(action: Action, keyword: string | undefined, declaration: readonly string[]): Binding | undefined {
  let { scope } = action;
  const bind = (name: string, part: Binding['part'], setters = [action]): void => {
    scope = { name, setters, part, outer: scope };
  };
  const names = declaration.filter((token) => token.startsWith('$'));
  for (const name of names) {
    if (declaration.at(-1) === '=') findBinding(scope, name)?.setters.push(action);
    else if (keyword === 'range') bind(name, name === names.at(-1) ? 'item' : 'key');
    else bind(name, 'whole');
  }
  if (keyword === 'with' || keyword === 'range') bind('.', keyword === 'with' ? 'whole' : 'item');
  if (keyword === 'define' || keyword === 'block') for (const name of ['.', '$']) bind(name, 'whole', []);
  return scope;
}
