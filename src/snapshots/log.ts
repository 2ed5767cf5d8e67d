import { join } from 'node:path';
import type { Sighting } from '../board/peers/records.ts';
import type { Checkout } from '../git/checkout.ts';
import { appendLines } from '../state/json-lines.ts';

/** Notes which versions a peer was seen with. It outlasts the peer's own journal; one file a day. */
export function logSightings(checkout: Checkout, peer: string, sightings: readonly Sighting[]): void {
  const day = new Date().toISOString().slice(0, 10);
  appendLines(
    join(checkout.stateDir, 'snapshots', 'log', `${day}.jsonl`),
    sightings.map((sighting) => ({ v: 1, peer, ...sighting })),
  );
}
