import picomatch from 'picomatch';
import { Exit, Failure } from '../failure.ts';
import { isUnder } from '../git/paths.ts';

const OPTIONS = { dot: true, flags: 's', nonegate: true, strictBrackets: true };
const MAX_LENGTH = 1000;

export function isGlob(pattern: string): boolean {
  return /[*?[{]|[@+!]\(/.test(pattern);
}

/** Exits 2 on a glob that cannot be read. `what` names the flag or key. */
export function checkGlob(pattern: string, what: string): void {
  try {
    if (pattern.length > MAX_LENGTH) throw new Error(`it is longer than ${MAX_LENGTH} characters`);
    if (pattern === '' || isGlob(pattern)) picomatch.makeRe(pattern, OPTIONS);
  } catch (error) {
    throw new Failure(
      Exit.usage,
      `${what}: "${pattern}" is not a valid glob (${Failure.from(error).message})`,
    );
  }
}

/** Tests paths against files, folders and globs. A pattern is first tried literally: `[id].tsx` is a real name. */
export function matcher(patterns: readonly string[]): (path: string) => boolean {
  const places = patterns.map((pattern) => (pattern === '.' ? '' : pattern.replace(/^\.\/|\/+$/g, '')));
  const globs = places.filter(isGlob).flatMap((glob) => [glob, `${glob}/**/*`]);
  const matchesGlob = picomatch(globs, { ...OPTIONS, strictBrackets: false });
  return (path) => places.some((place) => isUnder(path, place)) || matchesGlob(path);
}
