import { addTrailers, type Ident, createCommit, moveHead } from '../git/committing.ts';
import { Exit, Failure } from '../failure.ts';
import { headCommit } from '../git/head.ts';
import { type Entries, resetSharedEntries, setSharedEntries } from '../git/index-file.ts';
import { commitField } from '../git/objects.ts';
import { isSwitchedOn } from '../git/settings.ts';
import { recordIntent } from '../guard/enforce.ts';
import type { Judgement } from '../guard/judge.ts';
import { settleCarry } from '../ledger/carries.ts';
import { printable } from '../text/printable.ts';
import type { Work } from './request.ts';
import { restage } from './split.ts';
import type { Staged } from './stage.ts';

export interface Finished {
  staged: Staged;
  judgement: Judgement;
  message: Buffer;
  author: Ident;
}

export function carryTrailers({ carried }: Judgement): string[] {
  return carried
    .filter((hold) => !hold.elsewhere)
    .map(({ peer, path }) => `Carried-From: ${peer} ${printable(path)}`);
}

export function subjectOf(message: Buffer): string {
  return message.toString().split('\n', 1)[0] ?? '';
}

/** Makes the commit and moves HEAD to it. Undefined if another commit got there first. */
export async function land(
  work: Work,
  { staged, judgement, message, author }: Finished,
): Promise<string | undefined> {
  const { board, request, settings, scratch } = work;
  const { checkout } = board;
  const { head, index, differences, shared, mine } = staged;
  const sign = request.sign ?? isSwitchedOn(settings, 'commit.gpgsign');
  const commit = createCommit(checkout, {
    tree: index.writeTree(),
    parents: (request.amend ? commitField(checkout, head, '%P') : head).split(' ').filter(Boolean),
    message: addTrailers(checkout, message, carryTrailers(judgement), { own: true }),
    author,
    sign: sign === true ? '' : sign === false ? undefined : sign,
  });

  const parts = new Set(mine?.parts.map(({ state }) => state.path));
  const moving = differences
    .map((difference) => ({ ...difference, was: shared.get(difference.path) ?? difference.head }))
    .filter(({ was, staged: version }) => was !== version);
  const entries: Entries = moving.map(({ path, head: base, was, staged: version }) => [
    path,
    parts.has(path) ? restage(checkout, scratch, base, was, version) : version,
  ]);
  const key = recordIntent(board, judgement, { commit }, process.pid);
  // The shared index first: after the ref, a plain `git commit` in between would undo this one.
  await setSharedEntries(checkout, entries, commit.length);
  const action =
    process.env.GIT_REFLOG_ACTION ??
    (request.amend ? 'commit (amend)' : head ? 'commit' : 'commit (initial)');
  const complaint = moveHead(checkout, head, commit, `${action}: ${subjectOf(message)}`);
  const landed = complaint === undefined;
  // The commit stands whatever fails from here on. A carry that cannot be written now stays noted.
  const afterwards = async (step: () => unknown): Promise<void> => {
    try {
      await step();
    } catch (error) {
      work.say(Failure.from(error).message);
    }
  };
  await afterwards(() => settleCarry(checkout, key, { landed }));
  if (landed) {
    // Again, since a `git commit` that read the index before us can write its old entries back.
    await afterwards(() =>
      resetSharedEntries(
        checkout,
        moving.map(({ path }) => path).filter((path) => !parts.has(path)),
      ),
    );
    return commit;
  }
  if (headCommit(checkout) !== head) {
    await resetSharedEntries(
      checkout,
      moving.map(({ path }) => path),
    );
    await setSharedEntries(
      checkout,
      moving.filter(({ was, head: base }) => was !== base).map(({ path, was }) => [path, was]),
      commit.length,
    );
    return undefined;
  }
  await setSharedEntries(
    checkout,
    moving.map(({ path, was }) => [path, was]),
    commit.length,
  );
  throw new Failure(Exit.gitFailed, `HEAD could not be moved: ${complaint}`);
}
