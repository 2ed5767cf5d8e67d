// A command's end can arrive without its start: the hooks were installed meanwhile, or the opening hook was killed.
import type { Board } from '../board/board.ts';
import { recordSightings } from '../board/peers/membership.ts';
import type { Sighting } from '../board/peers/records.ts';
import { pathWithin } from '../git/paths.ts';
import type { Effect } from '../shell/effect.ts';
import { scan } from '../snapshots/scan.ts';
import type { AgentEvent } from './event.ts';
import { HOOK_DELAY, beforeShell, ownCalls } from './shell-calls.ts';

/** With nothing to compare with, only the files that the command surely writes, and that changed just now, are its own. */
export function makeUpLostStart(
  board: Board,
  event: AgentEvent & { kind: 'after-shell' },
  effect: Effect,
): void {
  const { checkout } = board;
  if (effect.writes !== 'anything' || ownCalls(board).some(({ id }) => id === event.call)) return;
  const { head, seen, at } = scan(checkout);
  const startedAt = at - (event.duration ?? 0) - HOOK_DELAY;
  const sightings = effect.names.flatMap((name): Sighting[] => {
    const path = name.sure && pathWithin(checkout, name.path);
    const file = path && seen.get(path);
    return file && file.changedAt > startedAt
      ? [{ t: 'named', checkout: checkout.root, path, head, at, ...file }]
      : [];
  });
  recordSightings(board, sightings);
  if (event.background === undefined) return;
  const opening = { ...event, kind: 'before-shell', background: true } as const;
  beforeShell(board, opening, effect, event.background);
}
