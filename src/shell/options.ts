import { isAbsolute, resolve } from 'node:path';
import type { Arg } from './step.ts';

export interface Options {
  /** Whether any of these, such as `-f --force`, was given. */
  has(names: string): boolean;
  values(names: string): Arg[];
  /** Every option, with its value if it has one, in order. */
  given: [name: string, value?: Arg][];
  operands: Arg[];
  /** How many operands came before `--`, if there was one. */
  dashes: number | undefined;
}

/** The options of `git commit` that take a value. */
export const VALUED_IN_COMMIT =
  '-m --message -F --file -C -c --reuse-message --author --date --fixup --squash --trailer -t --cleanup';

/** Reads arguments as getopt does. `valued` lists the options that take a value, such as `-m --message`. */
export function readOptions(args: readonly Arg[], valued = '', { stopAtOperand = false } = {}): Options {
  const takesValue = valued.split(' ');
  const given: Options['given'] = [];
  const operands: Arg[] = [];
  let dashes: number | undefined;
  const rest = args.toReversed();
  for (let arg = rest.pop(); arg; arg = rest.pop()) {
    const { text, known } = arg;
    if (dashes !== undefined || !/^-./.test(text) || (stopAtOperand && operands.length > 0)) {
      operands.push(arg);
    } else if (text === '--') {
      dashes = operands.length;
    } else if (text.startsWith('--')) {
      const equals = text.indexOf('=');
      if (equals > 0) given.push([text.slice(0, equals), { text: text.slice(equals + 1), known }]);
      else given.push([text, takesValue.includes(text) ? rest.pop() : undefined]);
    } else {
      for (let at = 1; at < text.length; at++) {
        const name = `-${text[at]}`;
        if (takesValue.includes(name)) {
          given.push([name, at + 1 < text.length ? { text: text.slice(at + 1), known } : rest.pop()]);
          break;
        }
        given.push([name]);
      }
    }
  }
  const named = (names: string): Options['given'] => {
    const wanted = names.split(' ');
    return given.filter(([name]) => wanted.includes(name));
  };
  return {
    has: (names) => named(names).length > 0,
    values: (names) => named(names).flatMap(([, value]) => value ?? []),
    given,
    operands,
    dashes,
  };
}

/** The absolute path that an argument means in a folder, where both are known. */
export function placeOf(arg: Arg | undefined, cwd: string | undefined): string | undefined {
  if (!arg?.known || arg.text === '') return undefined;
  return isAbsolute(arg.text) ? resolve(arg.text) : cwd && resolve(cwd, arg.text);
}

/** The folder after options such as `-C`, each of which is relative to the one before. */
export function folderAfter(moves: readonly Arg[], cwd: string | undefined): string | undefined {
  return moves.reduce(
    (from, to) => (to.text === '' ? from : to.pattern ? undefined : placeOf(to, from)),
    cwd,
  );
}
