import { type Change, changesOf, namesOf } from '../git/branches/changes.ts';
import type { TrialMerges } from '../git/branches/trial-merges.ts';
import type { Checkout } from '../git/checkout.ts';
import type { Rival, Side } from './collision.ts';

/** One file that another branch changes, with our change to it if we have one. */
export interface Meeting {
  theirs: Change;
  ours: Change | undefined;
  /** All that the file is called on either side. */
  names: string[];
}

/** For branches on one stack with ours: the paths that each side changed after the two parted. */
export async function changedSinceParting(
  checkout: Checkout,
  ours: Side,
  rivals: Rival[],
): Promise<Map<Rival, { ours: Set<string>; theirs: Set<string> }>> {
  const related = rivals.flatMap((rival) => (rival.shared ? { rival, from: rival.shared } : []));
  const spans = related.flatMap(({ rival, from }) => [ours.tip, rival.tip].map((to) => ({ from, to })));
  const paths = (await changesOf(checkout, spans))
    .map((changes) => new Set(changes.flatMap(namesOf)))
    .values();
  const next = (): Set<string> => paths.next().value ?? new Set();
  return new Map(related.map(({ rival }) => [rival, { ours: next(), theirs: next() }]));
}

/** The meetings where both sides made the same change. `tree` is the result of merging the two. */
export function identicalChanges(
  trials: TrialMerges,
  pairs: { tips: string[]; tree: string; meetings: Meeting[] }[],
): Set<Meeting> {
  const identical = new Set<Meeting>();
  const doubts: { meeting: Meeting; trees: string[] }[] = [];
  for (const { tips, tree, meetings } of pairs) {
    for (const meeting of meetings) {
      const { ours, theirs } = meeting;
      if (ours?.path !== theirs.path) continue;
      if (ours.after === theirs.after) identical.add(meeting);
      else if (ours.before !== theirs.before && isEdit(ours) && isEdit(theirs))
        doubts.push({ meeting, trees: [tree, ...tips] });
    }
  }
  // The same edit to two versions of a file gives two contents, but the merge adds nothing to the later one.
  const blobs = trials.blobs(
    doubts.flatMap(({ meeting, trees }) => trees.map((tree) => ({ tree, path: meeting.theirs.path }))),
  );
  doubts.forEach(({ meeting }, index) => {
    const [merged, ...sides] = blobs.slice(3 * index, 3 * index + 3);
    if (merged && sides.includes(merged)) identical.add(meeting);
  });
  return identical;
}

/** A change of content alone. */
function isEdit({ before, after }: Change): boolean {
  return before !== undefined && before.slice(0, 6) === after?.slice(0, 6);
}
