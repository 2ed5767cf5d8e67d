// What an agent's hooks do against lost work: stop a command beforehand, and tell of a loss afterwards.
import type { Board } from '../board/board.ts';
import { type Checkout, findCheckout } from '../git/checkout.ts';
import { lossNotice } from '../rescue/loss-notice.ts';
import { switchNotice } from '../rescue/switch-notice.ts';
import type { Effect } from '../shell/effect.ts';
import { pruneSnapshots } from '../snapshots/prune.ts';
import type { AgentEvent } from './event.ts';

export async function denialOf(
  event: AgentEvent & { kind: 'before-shell' },
  effect: Effect | undefined,
  open: (checkout: Checkout) => Promise<Board>,
): Promise<string | undefined> {
  const { hazardsIn } = await import('../destructive/hazards-in.ts');
  const hazards = await hazardsIn(event.command, event.cwd, event.gitHooksOff, effect?.steps);
  // This may be the caller's first hook, before the board knows that it is watched.
  const openWatched = async (checkout: Checkout): Promise<Board> => {
    const board = await open(checkout);
    return { ...board, me: { ...board.me, watched: true } };
  };
  const guard = hazards.length > 0 ? await import('../destructive/guard.ts') : undefined;
  const denial = await guard?.guardCommand(hazards, event.cwd, openWatched);
  if (denial || !effect?.commits) return denial;
  // A line for the agent's context would reach it only after the commit.
  for (const checkout of effect.folders.flatMap((folder) => findCheckout(folder) ?? [])) {
    const switched = switchNotice(await open(checkout));
    if (switched) return `${switched}\nNo part of the command ran. If it does, run the command again.`;
  }
  return undefined;
}

/** Acts on an event, and adds what the agent must know of its work and its branch. */
export function withNotices(board: Board, event: AgentEvent, act: () => string[]): string[] {
  // These events cannot add to an agent's context.
  if (event.kind === 'turn-end' || event.kind === 'calls-over' || event.kind === 'session-end') return act();
  // Before a call begins, since that forgets what has been committed; after one ends, since that records its own doing.
  const begins = event.kind === 'before-edit' || event.kind === 'before-shell';
  const early = begins ? lossNotice(board, event.cwd) : undefined;
  const lines = act();
  const loss = begins ? early : lossNotice(board, event.cwd, 'call' in event ? event.call : undefined);
  if (!begins) pruneSnapshots(board);
  const switched = switchNotice(board, { commandEnded: event.kind === 'after-shell' });
  return [...lines, ...[switched, loss].filter((notice) => notice !== undefined)];
}
