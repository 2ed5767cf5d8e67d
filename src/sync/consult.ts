// How a command or a hook learns of other clones, within a time limit and whatever the server does.
import type { Board } from '../board/board.ts';
import type { Errand, Remote } from '../board/machines.ts';
import { ancestors, inspectProcess, sameProcess } from '../board/peers/process.ts';
import { callingGit } from '../guard/calling-git.ts';
import { parseObject } from '../state/json-lines.ts';
import { MINUTE, SECOND, roughly } from '../text/duration.ts';
import { launch } from './launch.ts';
import type { Sync } from './layout.ts';
import { remoteBoard } from './remote-board.ts';
import { type Attempt, Store } from './store.ts';
import { startKeeper } from './wake.ts';

const PATIENCE: Record<Errand, number> = { fetch: SECOND, exchange: 5 * SECOND };
const REST = MINUTE;
const ONE_COMMIT = 30 * SECOND;

export async function consult(board: Board, sync: Sync, errand: Errand, fresh: number): Promise<Remote> {
  const store = new Store(board.checkout, sync);
  let attempt = store.read('attempt');
  if (!attempt || !stillAnswers(attempt, errand, fresh)) {
    const asker = errand === 'fetch' ? inspectProcess(callingGit()?.pid ?? process.pid)?.id : undefined;
    attempt = { ...(await send(board, errand)), asker };
    try {
      store.write('attempt', attempt);
    } catch {
      // The verdict does not depend on it.
    }
  }
  if (errand === 'exchange' && board.peers.some((peer) => peer.live && peer.processes.length > 0))
    startKeeper(board, store);
  return remoteBoard(board, sync, store.read('seen'), attempt.problem);
}

/** A server that is down is left alone for a while, and the hooks of one commit share one answer. */
function stillAnswers({ at, down, asker }: Attempt, errand: Errand, fresh: number): boolean {
  const age = Math.abs(Date.now() - at);
  if (errand === 'exchange') return age < fresh;
  if (down) return age < REST;
  return Boolean(asker) && age < ONE_COMMIT && [...ancestors()].some(({ id }) => sameProcess(id, asker));
}

function send(board: Board, errand: Errand): Promise<Attempt> {
  const child = launch(board, errand, { stdio: ['ignore', 'pipe', 'ignore'] });
  let output = '';
  return new Promise((resolve) => {
    const end = (problem: string, down?: boolean): void => {
      clearTimeout(timer);
      child.kill('SIGKILL');
      resolve(parseObject<Attempt>(output) ?? { at: Date.now(), problem, down });
    };
    const limit = PATIENCE[errand];
    const timer = setTimeout(() => end(`the server gave no answer within ${roughly(limit)}`, true), limit);
    child.stdout?.setEncoding('utf8').on('data', (text: string) => (output += text));
    child.on('error', ({ message }) => end(message));
    child.on('close', (code) => end(`the sync process failed (exit ${code}). Run: majordomus sync`));
  });
}
