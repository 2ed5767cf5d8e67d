// Takes one author's lines out of a file that several have changed.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Lines } from '../board/holds/remaining.ts';
import type { PathState } from '../board/holds/survey.ts';
import type { Checkout } from '../git/checkout.ts';
import { mergeFiles } from '../git/committing.ts';
import { blobIdOf, readBlob, writeBlob } from '../git/objects.ts';
import { Mode, type Version, idOf, isFile, modeOf, versionOf } from '../git/version.ts';
import { contentVersion } from '../git/work-tree.ts';
import { type Edit, applyEdits, diffLines, splitLines } from '../lines/diff.ts';
import { contentOf } from '../snapshots/store.ts';

type Hunks = Lines['hunks'];

/** HEAD's file with only these hunks, stored as git would store it. */
export function versionWith(
  checkout: Checkout,
  { path, head }: PathState,
  lines: Lines,
  hunks: readonly Edit[],
  withMode: boolean,
): Version {
  const otherMode = modeOf(head) === Mode.file ? Mode.executable : Mode.file;
  const mode = withMode && lines.modeSteps.length > 0 ? otherMode : modeOf(head);
  return versionOf(mode, blobIdOf(checkout, path, applyEdits(lines.head, hunks), { write: true }));
}

/** The file as its first `count` steps left it, if the later ones have changed none of their lines. */
export function hunksBefore(
  checkout: Checkout,
  { path, head, steps }: PathState,
  lines: Lines,
  count: number,
): Edit[] | undefined {
  const unbroken = steps.every((step, index) => step.from === (steps[index - 1]?.version ?? head));
  const last = steps[count - 1];
  const content = unbroken && last && isFile(head) && contentOf(checkout, path, last.version);
  if (!content) return undefined;
  const then = splitLines(content);
  const hunks = diffLines(lines.head, then);
  const replaced = diffLines(then, splitLines(lines.whole)).filter(({ start, end }) => start < end);
  let shift = 0;
  const intact = hunks.every(({ start, end, added }) => {
    const first = start + shift;
    shift += added.length - (end - start);
    return !replaced.some((later) => later.start < first + added.length && first < later.end);
  });
  return intact && hunks.length > 0 ? hunks : undefined;
}

function merge(
  checkout: Checkout,
  scratch: string,
  files: Record<'ours' | 'base' | 'theirs', Buffer>,
  theirsWins = false,
): Buffer | undefined {
  for (const [name, content] of Object.entries(files)) writeFileSync(join(scratch, name), content);
  return mergeFiles(checkout, scratch, { theirsWins });
}

/** Whether git itself merges these hunks and the others, without conflict, into the file on disk. */
export function separatesCleanly(
  checkout: Checkout,
  scratch: string,
  state: PathState,
  lines: Lines,
  own: Hunks,
): boolean {
  const stored = (content: Buffer): Buffer => {
    const id = blobIdOf(checkout, state.path, content, { write: true });
    return id === idOf(contentVersion(Mode.file, content)) ? content : readBlob(checkout, id);
  };
  const ours = stored(applyEdits(lines.head, own));
  const theirs = stored(
    applyEdits(
      lines.head,
      lines.hunks.filter((hunk) => !own.includes(hunk)),
    ),
  );
  const merged = merge(checkout, scratch, { ours, base: readBlob(checkout, idOf(state.head)), theirs });
  return merged !== undefined && (merged.equals(lines.whole) || merged.equals(stored(lines.whole)));
}

/** What a peer had staged, moved onto the new commit. Left as it was, it would undo the committed lines. */
export function restage(
  checkout: Checkout,
  scratch: string,
  head: Version,
  staged: Version,
  committed: Version,
): Version {
  if (staged === head || ![head, staged, committed].every(isFile)) return committed;
  const [base, ours, theirs] = [head, staged, committed].map((version) =>
    readBlob(checkout, idOf(version)),
  ) as [Buffer, Buffer, Buffer];
  const merged = merge(checkout, scratch, { ours, base, theirs }, true);
  const mode = modeOf(committed) === modeOf(head) ? modeOf(staged) : modeOf(committed);
  return merged ? versionOf(mode, writeBlob(checkout, merged)) : committed;
}
