// A server that is being killed still looks alive to the launcher, so a call's closing event can reach nobody.
import { join } from 'node:path';
import type { Board } from '../board/board.ts';
import { isRunning } from '../board/peers/process.ts';
import { checkoutRootedAt } from '../git/checkout.ts';
import { afterEdit } from './edits.ts';
import type { AgentEvent } from './event.ts';
import { afterShell, ownCalls } from './shell-calls.ts';

/** Ends the calls whose server has died as having run. They would otherwise pass for denied. */
export function makeUpLostEnds(board: Board, event: AgentEvent): void {
  if (event.kind !== 'calls-over' && event.kind !== 'turn-end') return;
  for (const call of ownCalls(board)) {
    const goesOn = call.kind === 'shell' && call.background !== undefined;
    if (goesOn || call.agent !== event.agent || !call.server || isRunning(call.server) !== false) continue;
    const checkout = checkoutRootedAt(call.checkout);
    if (!checkout) continue;
    const end = { session: event.session, cwd: event.cwd, call: call.id };
    if (call.kind === 'shell') afterShell(board, { ...end, kind: 'after-shell', command: '' });
    else {
      const edits = Object.keys(call.seen).map((path) => ({ file: join(checkout.root, path) }));
      // As after a failure, only what has changed counts.
      afterEdit({ ...board, checkout }, { ...end, kind: 'after-edit', edits, failed: true });
    }
    board.calls = board.calls.filter((other) => other !== call);
  }
}
