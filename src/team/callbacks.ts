import { createHmac } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../text/duration.ts';
import { LIMITS } from './limits.ts';
import type { Team } from './model/team.ts';
import { follow } from './store/follow.ts';
import type { Entry } from './store/journal.ts';
import type { AgentRow } from './store/schema.ts';

/** The pauses before each retry, as parts of the time that a client may be silent. */
const PAUSES = [1 / 256, 1 / 64, 1 / 16, 1 / 8, 1 / 4];

/** Posts the events to each allowed callback. Each follows the journal alone, so a dead one delays nobody. */
export function deliverCallbacks(team: Team, offlineAfter: number, signal: AbortSignal): void {
  const running = new Map<string, AbortController>();
  const review = (id: string): void => {
    const agent = team.roster.byId(id);
    const wanted = agent?.connection_type === 'http_callback' && agent.callback_allowed;
    if (wanted === running.has(id)) return;
    const name = `callback ${id}`;
    if (wanted) {
      running.set(id, new AbortController());
      const stopped = running.get(id)!.signal;
      void follow(team.journal, { name, signal: stopped, log: team.log, handle: courier(id, stopped) });
    } else {
      running.get(id)?.abort();
      running.delete(id);
      team.db.deleteFrom('cursors').where('follower', '=', name).execute().catch(team.log);
    }
  };

  const courier = (id: string, stopped: AbortSignal): ((entry: Entry) => Promise<void>) => {
    let dead = false;
    return async (entry) => {
      // Once it is given up, each event gets one try, or the backlog would grow for ever.
      for (const pause of dead ? [0] : [0, ...PAUSES]) {
        if (pause > 0) await sleep(pause * offlineAfter, undefined, { signal: stopped });
        if (await post(team.roster.byId(id)!, entry, stopped)) return void (dead = false);
        stopped.throwIfAborted();
      }
      if (!dead) team.log(`the callback of ${team.roster.byId(id)?.slug} did not accept event ${entry.seq}`);
      dead = true;
    };
  };

  for (const { id } of team.roster.all()) review(id);
  team.roster.on('changed', review);
  signal.addEventListener('abort', () => running.forEach((courier) => courier.abort()));
}

async function post(agent: AgentRow, { seq, body }: Entry, stopped: AbortSignal): Promise<boolean> {
  const url = new URL(agent.callback_url!);
  url.pathname = `${url.pathname.replace(/\/+$/, '')}/events`;
  const timestamp = String(Math.floor(Date.now() / SECOND));
  // The key is the token's hash: the agent can work it out, and the server keeps no token.
  const signature = createHmac('sha256', agent.token_hash).update(`${timestamp}.${body}`).digest('hex');
  const attempt = new AbortController();
  const abort = (): void => attempt.abort();
  const timer = setTimeout(abort, LIMITS.callbackTime);
  stopped.addEventListener('abort', abort);
  try {
    const response = await fetch(url, {
      method: 'POST',
      body,
      headers: {
        'content-type': 'application/json',
        'x-majordomus-seq': String(seq),
        'x-majordomus-timestamp': timestamp,
        'x-majordomus-signature': `sha256=${signature}`,
      },
      redirect: 'manual',
      signal: attempt.signal,
    });
    await response.body?.cancel();
    return response.ok;
  } catch {
    return false;
  } finally {
    clearTimeout(timer);
    stopped.removeEventListener('abort', abort);
  }
}
