// A carry is recorded if and only if its commit landed. So it is noted before the ref moves, and settled afterwards by anyone.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type ProcessId, inspectProcess, isRunning } from '../board/peers/process.ts';
import { type Checkout, checkoutRootedAt } from '../git/checkout.ts';
import { childInReflog, hasLanded } from '../git/landed.ts';
import { send } from '../mail/mail.ts';
import { listFolder, readText, uniqueWord, writeWhole } from '../state/files.ts';
import { parseObject } from '../state/json-lines.ts';
import { shortHash } from '../state/short-hash.ts';
import { MINUTE } from '../text/duration.ts';
import { listed } from '../text/printable.ts';
import { type LedgerEvent, appendEvents, recentEvents } from './ledger.ts';

/** The commit; or, where git itself will make it, its parent. */
export type Landing = { commit: string } | { parent: string };

type Pending = Landing & {
  at: number;
  checkout: string;
  owner: ProcessId | undefined;
  events: LedgerEvent[];
};

// A git child can still move the ref after its parent was killed.
const GRACE = MINUTE;

const folderOf = (checkout: Checkout): string => join(checkout.stateDir, 'pending');

/** `owner` is the process that will settle it unless it is killed. Gives the key for `settleCarry`. */
export function noteCarries(
  checkout: Checkout,
  landing: Landing,
  events: LedgerEvent[],
  owner: number,
): string {
  const key = 'commit' in landing ? landing.commit : uniqueWord();
  const pending: Pending = {
    ...landing,
    at: Date.now(),
    checkout: checkout.root,
    owner: inspectProcess(owner)?.id,
    events,
  };
  if (events.length > 0)
    writeWhole(join(folderOf(checkout), `${key}.json`), JSON.stringify({ v: 1, ...pending }));
  return key;
}

/** For the owner, once its commit has landed or failed. */
export function settleCarry(checkout: Checkout, key: string, { landed }: { landed: boolean }): void {
  const file = join(folderOf(checkout), `${key}.json`);
  const pending = parseObject<Pending>(readText(file));
  const commit =
    pending && landed && ('commit' in pending ? pending.commit : landedCommit(checkout, pending));
  if (commit) record(checkout, pending, commit);
  rmSync(file, { force: true });
}

/** Settles what killed processes left. Gives the events of commits that landed this moment and are not recorded yet. */
export function settleLeftCarries(checkout: Checkout): LedgerEvent[] {
  return listFolder(folderOf(checkout)).flatMap((name) => {
    const file = join(folderOf(checkout), name);
    const pending = parseObject<Pending>(readText(file));
    if (!pending) return [];
    const commit = landedCommit(checkout, pending);
    const overdue = Date.now() - pending.at > GRACE;
    if ((pending.owner && isRunning(pending.owner)) ?? !overdue)
      return commit ? eventsOf(pending, commit) : [];
    if (commit) record(checkout, pending, commit);
    if (commit || overdue) rmSync(file, { force: true });
    return [];
  });
}

function landedCommit(checkout: Checkout, pending: Pending): string | undefined {
  const there = checkoutRootedAt(pending.checkout) ?? checkout;
  if ('parent' in pending) return childInReflog(there, pending.parent, pending.at);
  return hasLanded(there, pending.commit) ? pending.commit : undefined;
}

function eventsOf({ events }: Pending, commit: string): LedgerEvent[] {
  const idOf = ({ from, path }: LedgerEvent): string =>
    `${commit.slice(0, 16)}-${shortHash(`${from}\0${path}`)}`;
  return events.map((event) => ({ ...event, id: idOf(event), commit }));
}

function record(checkout: Checkout, pending: Pending, commit: string): void {
  const recorded = new Set(recentEvents(checkout).map(({ id }) => id));
  const events = eventsOf(pending, commit).filter(({ id }) => !recorded.has(id));
  appendEvents(checkout, events);
  for (const holder of new Set(events.flatMap(({ from }) => from ?? []))) {
    const theirs = events.filter(({ from }) => from === holder);
    const paths = listed(theirs.map(({ path }) => path));
    const [{ by, elsewhere, branch }] = theirs as [LedgerEvent];
    const text = elsewhere
      ? `${by} committed its own changes to ${paths} on ${branch ?? 'a detached HEAD'} (${commit.slice(0, 7)}), which you are changing too.`
      : `${by} committed your work in ${paths} (${commit.slice(0, 7)}).`;
    send(checkout, holder, { text });
  }
}
