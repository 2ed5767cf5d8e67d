import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../../text/duration.ts';
import type { Database } from './schema.ts';
import type { Entry, Journal } from './journal.ts';

export interface Follower {
  name: string;
  signal: AbortSignal;
  /** If it throws, it gets the same entry again. */
  handle(entry: Entry): Promise<void>;
  log(error: unknown): void;
}

/** Hands over each event in order, from where this follower stopped. A kill can repeat the last few. */
export async function follow(journal: Journal, { name, signal, handle, log }: Follower): Promise<void> {
  const { db } = journal;
  const start = journal.last;
  let cursor: number | undefined;
  while (!signal.aborted) {
    try {
      cursor ??= await savedCursor(db, name, start);
      if (cursor >= journal.last) await once(journal, 'entries', { signal });
      for (const entry of await journal.after(cursor, 20)) {
        signal.throwIfAborted();
        await handle(entry);
        cursor = entry.seq;
      }
      await db.updateTable('cursors').set({ seq: cursor }).where('follower', '=', name).execute();
    } catch (error) {
      if (signal.aborted) return;
      log(error);
      await sleep(5 * SECOND, undefined, { signal }).catch(() => {});
    }
  }
}

async function savedCursor(db: Database, follower: string, start: number): Promise<number> {
  const { seq } = await db
    .insertInto('cursors')
    .values({ follower, seq: start })
    .onConflict((conflict) => conflict.column('follower').doUpdateSet({ follower }))
    .returning('seq')
    .executeTakeFirstOrThrow();
  return seq;
}
