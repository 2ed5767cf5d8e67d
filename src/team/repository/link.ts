import { basename } from 'node:path';
import { Failure } from '../../failure.ts';
import type { Checkout } from '../../git/checkout.ts';
import { SECOND } from '../../text/duration.ts';
import type { Numbered } from '../events.ts';
import type { Team } from '../model/team.ts';
import { repeat } from '../repeat.ts';
import { follow } from '../store/follow.ts';
import type { Entry } from '../store/journal.ts';
import { ledgerAnnouncer } from './announcements.ts';
import { readerThread } from './thread.ts';
import type { RepositoryView } from './view.ts';

export interface RepositoryLink {
  view(): Promise<RepositoryView>;
  ended: Promise<unknown>;
}

/** Joins the Team Board to the repository in which it was started. */
export async function linkRepository(
  team: Team,
  checkout: Checkout,
  signal: AbortSignal,
): Promise<RepositoryLink> {
  const { journal, log } = team;
  const ask = readerThread(checkout, signal, log);

  const announce = await ledgerAnnouncer(team, ask);
  // Before the server is ready, so that whatever happens from then on is news. `repeat` reports a failure.
  await announce().catch(() => {});

  const tell = async ({ body }: Entry): Promise<boolean> => {
    const event = JSON.parse(body) as Numbered;
    if (event.event !== 'chat.message' || event.mentions.length === 0) return false;
    // A sender chooses its name, but not its slug.
    await ask(
      'tell',
      event.mentions,
      `${event.sender_name} (@${event.sender_slug} on the Team Board)`,
      event.content,
    );
    return true;
  };

  let looking: Promise<RepositoryView> | undefined;
  /** Those who ask during a look share it, so git runs no more often for many pages than for one. */
  const view = (): Promise<RepositoryView> =>
    (looking ??= ask('view')
      .catch((error) => unreadable(checkout, error))
      .finally(() => (looking = undefined)));

  const loops = [
    repeat(SECOND, signal, log, announce),
    follow(journal, { name: 'mentions', signal, log, handle: tell }),
  ];
  return { view, ended: Promise.all(loops) };
}

function unreadable({ root }: Checkout, error: unknown): RepositoryView {
  const warnings = [`The peer board cannot be read: ${Failure.from(error).message}`];
  return { name: basename(root), complete: false, warnings, peers: [], overlaps: [], unheld: [], ledger: [] };
}
