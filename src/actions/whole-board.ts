import type { Board } from '../board/board.ts';
import { consultMachines } from '../board/machines.ts';
import { type Overview, overview } from '../board/overview.ts';
import type { LedgerEvent } from '../ledger/ledger.ts';
import { SECOND } from '../text/duration.ts';
import { wholeLedger } from './ledger.ts';

const FRESH = 5 * SECOND;

/** Every machine's peers and events, for a caller that asks often. What could not be read is in `board.gaps`. */
export async function wholeBoard(board: Board): Promise<{ overview: Overview; events: LedgerEvent[] }> {
  await consultMachines(board, 'exchange', FRESH);
  const events = await wholeLedger(board, (gap) => board.gaps.push(gap));
  return { overview: overview(board), events };
}
