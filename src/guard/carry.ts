import { Exit, Failure } from '../failure.ts';
import type { Checkout } from '../git/checkout.ts';
import { readStatus } from '../git/status.ts';
import { statOf } from '../git/work-tree.ts';
import { isGlob } from '../text/glob.ts';
import type { Judgement } from './judge.ts';

/** Each carry is one exact file that is dirty or in the commit, so that no carry can stand for "everything". */
export function checkCarries(
  checkout: Checkout,
  carry: readonly string[],
  { paths, carried, refused }: Judgement,
): void {
  const known = new Set([...paths, ...[...carried, ...refused].map(({ path }) => path)]);
  const others = carry.filter((path) => !known.has(path));
  if (others.length > 0) for (const { path } of readStatus(checkout, others).dirty) known.add(path);
  const wrong = others.find((path) => !known.has(path));
  if (wrong === undefined) return;
  const folder = statOf(checkout, wrong)?.isDirectory();
  const reason = folder
    ? 'it is a folder'
    : isGlob(wrong)
      ? 'a glob is not accepted'
      : 'it has no uncommitted change';
  throw new Failure(
    Exit.usage,
    `cannot carry ${wrong || '.'}: ${reason}`,
    'Name each file with a --carry of its own.',
  );
}

/** The lines of `MAJORDOMUS_CARRY`, as typed. */
export function carriesInEnvironment(): string[] {
  return process.env.MAJORDOMUS_CARRY?.split(/\r?\n/).filter(Boolean) ?? [];
}
