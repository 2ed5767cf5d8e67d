import { Exit, Failure } from '../failure.ts';
import { checkCarries } from '../guard/carry.ts';
import { requireInScope } from '../guard/enforce.ts';
import { type Judgement, judge } from '../guard/judge.ts';
import { listed } from '../text/printable.ts';
import type { Work } from './request.ts';
import type { Staged } from './stage.ts';

/** `passed` are paths that were judged before the hooks ran, which may have reformatted them since. */
export async function judgeStaged(
  { board, request }: Work,
  { head, differences, mine }: Staged,
  passed: Set<string> | false,
): Promise<Judgement> {
  const judgement = await judge(board, {
    head,
    differences,
    amend: request.amend,
    carry: request.carry,
    ownLines: new Set(mine?.parts.map(({ state }) => state.path)),
    taken: new Set(
      [...(passed || []), ...(mine?.taken.map(({ path }) => path) ?? [])].filter(
        (path) => !request.carry.includes(path),
      ),
    ),
  });
  judgement.refused.unshift(...(mine?.refused ?? []));
  if (!passed)
    checkCarries(board.checkout, request.carry, [
      ...judgement.paths,
      ...judgement.carried.map(({ path }) => path),
    ]);
  if (judgement.refused.length === 0) requireInScope(board, judgement);
  return judgement;
}

export function requireSomething({ request, board }: Work, { head, differences, mine }: Staged): void {
  if (request.amend && !head) throw new Failure(Exit.nothingToDo, 'there is no commit to amend');
  if (differences.length > 0 || request.allowEmpty || request.amend) return;
  if (!mine)
    throw new Failure(
      Exit.nothingToDo,
      'nothing to commit',
      'Stage changes with "git add", name paths, or use --mine.',
    );
  const unheld = mine.stayedOut.filter(({ peers }) => peers.length === 0).map(({ path }) => path);
  const others = mine.stayedOut.map(({ path, peers }) =>
    peers.length > 0 ? `${path} (${peers.join(', ')})` : path,
  );
  throw new Failure(
    Exit.nothingToDo,
    `nothing to commit: ${board.me.name} holds no change${others.length > 0 ? `. Not yours: ${listed(others)}` : ''}`,
    others.length > 0
      ? `If ${unheld[0] ?? 'one of them'} is your work, name it: majordomus commit --mine PATH`
      : undefined,
  );
}
