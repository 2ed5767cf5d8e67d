import { join } from 'node:path';
import type { Board } from '../board/board.ts';
import type { HeldPath } from '../board/verdict.ts';
import { headCommit } from '../git/head.ts';
import { versionsIn } from '../git/objects.ts';
import { readText, writeWhole } from '../state/files.ts';
import { parseObject } from '../state/json-lines.ts';
import { shortHash } from '../state/short-hash.ts';
import { HOUR } from '../text/duration.ts';
import { listed } from '../text/printable.ts';
import { deliver } from './deliver.ts';

const QUIET_FOR = HOUR;

/** Tells each holder that it stands in the way of the caller's commit. A retry tells nobody again. */
export function tellBlockers(board: Board, refused: readonly HeldPath[]): void {
  const { checkout, me } = board;
  const held = refused.filter(({ evidence }) => evidence !== 'committed');
  const holderOf = ({ peer, elsewhere }: HeldPath): string => `${peer}\0${elsewhere?.machine}`;
  // Once the holder has committed a path, its next hold on it is news again.
  const committed = versionsIn(
    checkout,
    headCommit(checkout),
    held.map(({ path }) => path),
  );
  const file = join(checkout.stateDir, 'blocked.json');
  const known = parseObject<{ told?: Record<string, number> }>(readText(file));
  const told = new Map(Object.entries(known?.told ?? {}).filter(([, at]) => Date.now() - at < QUIET_FOR));
  for (const holder of new Set(held.map(holderOf))) {
    const holds = held.filter((hold) => holderOf(hold) === holder);
    const [{ peer, elsewhere }] = holds as [HeldPath];
    const paths = holds.map(({ path }) => path);
    const keys = paths.map((path) => shortHash([me.name, holder, path, committed.get(path)].join('\0')));
    if (keys.every((key) => told.has(key))) continue;
    const text = `${me.name}'s commit was refused because you hold ${listed(paths)}. Commit your work there when it is ready, or release what is not yours.`;
    if (!deliver(board, { peer, machine: elsewhere?.machine }, { text })) continue;
    for (const key of keys) told.set(key, Date.now());
    writeWhole(file, JSON.stringify({ v: 1, ...known, told: Object.fromEntries(told) }));
  }
}
