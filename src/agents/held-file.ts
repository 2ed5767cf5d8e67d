import type { Board } from '../board/board.ts';
import { surveyPaths } from '../board/holds/survey.ts';
import { firstTelling } from '../board/peers/membership.ts';
import { standsAgainst } from '../board/verdict.ts';
import { headCommit } from '../git/head.ts';
import type { Version } from '../git/version.ts';
import { describeHold } from '../guard/refusal.ts';
import { printable } from '../text/printable.ts';

/** A line for each other holder of a file that the agent is about to write, the first time only. */
export function warningsOn(board: Board, path: string, head: Version): string[] {
  const { checkout, me } = board;
  const commit = headCommit(checkout);
  const [state] = surveyPaths(board, checkout, commit, [{ path, head, staged: head }], { view: 'all' });
  return (state?.holds ?? [])
    .filter(
      (hold) => standsAgainst(hold, me) && firstTelling(board, `${hold.peer} holds ${path} over ${head}`),
    )
    .map(
      (hold) =>
        `majordomus: ${hold.peer} has uncommitted changes in ${printable(path)} (${describeHold(hold)}). Keep their lines as they are.`,
    );
}
