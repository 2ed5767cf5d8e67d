import { settleLeftCarries } from '../ledger/carries.ts';
import { type LedgerEvent, inOrder, ledgerFile, readLedger } from '../ledger/ledger.ts';
import { parseDuration } from '../text/duration.ts';
import { matcher } from '../text/glob.ts';
import type { Visit } from './visit.ts';

export interface LedgerFilter {
  path?: string;
  peer?: string;
  /** A duration or an ISO date. */
  since?: string;
}

export async function ledger(
  { board, paths, warn }: Visit,
  { path, peer, since }: LedgerFilter,
): Promise<LedgerEvent[]> {
  const covers = path === undefined ? undefined : matcher(paths([path]));
  const from = since === undefined ? 0 : timeOf(since);
  const landing = settleLeftCarries(board.checkout);
  const { events, damaged } = readLedger(board.checkout);
  if (damaged) warn(`lines that cannot be read were skipped in ${ledgerFile(board.checkout)}`);
  return inOrder([...events, ...landing]).filter(
    (event) =>
      (covers?.(event.path) ?? true) &&
      (!peer || [event.by, event.from].includes(peer)) &&
      Date.parse(event.ts) >= from,
  );
}

function timeOf(since: string): number {
  const date = /^\d{4}-\d\d-\d\d/.test(since) ? Date.parse(since) : NaN;
  return Number.isNaN(date) ? Date.now() - parseDuration(since, '--since') : date;
}
