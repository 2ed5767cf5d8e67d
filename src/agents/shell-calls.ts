// A shell command's call: the dirty paths are scanned before and after it.
import type { Board } from '../board/board.ts';
import {
  type Call,
  type ShellCall,
  dropCall,
  momentBefore,
  openCall,
  sweeps,
  tiesOf,
} from '../board/holds/calls.ts';
import { recordSightings } from '../board/peers/membership.ts';
import type { Sighting } from '../board/peers/records.ts';
import { pruneDead, settleOwn } from '../board/tidy.ts';
import { checkoutRootedAt, findCheckout, isSubmodule, realFolder } from '../git/checkout.ts';
import { pathWithin } from '../git/paths.ts';
import { readFileState, statOf } from '../git/work-tree.ts';
import type { Effect, Name } from '../shell/effect.ts';
import { scan } from '../snapshots/scan.ts';
import { tick } from '../state/clock.ts';
import { SECOND } from '../text/duration.ts';
import { warningsOn } from './held-file.ts';
import type { AgentEvent } from './event.ts';

// Between a command's end and our look at the files lies the start of a hook, on a machine that may be busy.
export const HOOK_DELAY = 5 * SECOND;

/** What every open call says of its maker. */
export function callOf(
  { checkout, me }: Board,
  { call, session, agent, server }: AgentEvent & { call: string; agent?: string },
): Pick<Call, 'id' | 'peer' | 'pid' | 'agent' | 'server' | 'checkout'> {
  return { id: call, peer: me.name, pid: session.pid ?? 0, agent, server, checkout: checkout.root };
}

/** Gives a line for each holder of the files that it will overwrite or edit. */
export function beforeShell(
  board: Board,
  event: AgentEvent & { kind: 'before-shell' },
  effect: Effect,
  background = event.background ? '' : undefined,
): string[] {
  if (effect.writes === 'nothing') return [];
  const { checkout, me } = board;
  const began = tick();
  const found = scan(checkout);
  settleOwn(board, found, began);
  const submodules = effect.folders
    .flatMap((folder) => (effect.commits && findCheckout(folder)) || [])
    .filter((inner) => inner.root !== checkout.root && isSubmodule(inner))
    .map(({ root }) => ({ path: root, glob: false, tree: false, sure: false }));
  const namesIn = (root: string): Name[] =>
    [...effect.names, ...submodules].flatMap((name) => {
      const path = pathWithin({ ...checkout, root }, name.path);
      return path === undefined ? [] : [{ ...name, path }];
    });
  const names = namesIn(checkout.root);
  // A commit's hooks may reformat what the committer has changed. What it surely wrote stays its own, however long they take.
  const bounded = effect.writes === 'own' || effect.onlyNamed;
  const own = (bounded && effect.commits && me.peer?.sightings.filter(({ t }) => t !== 'released')) || [];
  const firm = own.filter(({ t, path }) => t !== 'short' && t !== 'long' && found.seen.has(path));
  for (const path of new Set(firm.map((seen) => seen.path)))
    names.push({ path, glob: false, tree: false, sure: false });
  const call: ShellCall = {
    kind: 'shell',
    ...callOf(board, event),
    at: found.at,
    seen: Object.fromEntries(found.seen),
    names,
    only: bounded ? [...new Set(own.map(({ path }) => path))] : undefined,
    background,
  };
  openCall(checkout, call);
  // As in `git worktree add ../x && cd ../x && npm install`. A new worktree starts clean.
  for (const root of effect.worktrees?.map(realFolder) ?? []) {
    if (!checkoutRootedAt(root))
      openCall(checkout, { ...call, checkout: root, seen: {}, names: namesIn(root) });
  }
  const written = new Set(names.filter(({ sure }) => sure).map(({ path }) => path));
  return found.dirty
    .filter(({ path }) => written.has(path))
    .flatMap(({ path, head }) => warningsOn(board, path, head));
}

export function ownCalls({ calls, me }: Board): Call[] {
  return calls.filter((call) => call.peer === me.name);
}

export function afterShell(
  board: Board,
  { call: id, duration, background }: AgentEvent & { kind: 'after-shell' },
): void {
  for (const call of ownCalls(board)) {
    if (call.id !== id || call.kind !== 'shell') continue;
    if (background === undefined) close(board, call, duration);
    else openCall(board.checkout, { ...call, background });
    if (background === undefined || call.background === undefined) dropCall(board.checkout, call);
  }
}

/** Ends the calls that an event shows to be over, although no "after" came for them. */
export function closeCalls(board: Board, event: AgentEvent): void {
  for (const call of ownCalls(board)) {
    const task = call.kind === 'shell' ? call.background : undefined;
    if (!isOver(call, task, event)) continue;
    // Without a task id a call never ran, if its batch is over. At a turn's end we know less: its hook may have been lost.
    const ran = call.kind === 'shell' && (event.kind !== 'calls-over' || call.lingering);
    if (ran) close(board, call, Infinity);
    dropCall(board.checkout, call);
  }
}

function isOver(call: Call, task: string | undefined, event: AgentEvent): boolean {
  switch (event.kind) {
    case 'prompt':
      return event.finished.includes(call.id) || (event.newTurn === true && !task);
    case 'before-edit':
    case 'before-shell':
      return call.kind === 'shell' && call.lingering === true && call.agent === event.agent;
    case 'calls-over':
      return !task && event.calls.includes(call.id);
    case 'turn-end':
      return task ? event.isRunning?.(task) === false : call.agent === event.agent;
    default:
      return event.kind === 'session-end';
  }
}

/** Records what a command changed. `duration` is Infinity where we only know that it is over. */
function close(home: Board, call: ShellCall, duration?: number): void {
  const checkout = checkoutRootedAt(call.checkout);
  if (!checkout) return;
  const board = { ...home, checkout };
  const began = tick();
  const { head, dirty, seen, at } = scan(checkout);
  const tieOf = tiesOf(call, duration ?? began - call.at);
  // The time before that went on waiting for permission.
  const startedAt = duration === undefined ? 0 : began - duration - HOOK_DELAY;
  const heads = new Map(dirty.map((entry) => [entry.path, entry.head]));
  const sightings = [...new Set([...seen.keys(), ...Object.keys(call.seen)])].flatMap((path): Sighting[] => {
    const { version, changedAt } = seen.get(path) ?? readFileState(checkout, path);
    const before = momentBefore(call, path, heads.get(path) ?? version);
    const t = before.version !== version && tieOf(path);
    if (!t || (t !== 'named' && (statOf(checkout, path)?.ctimeMs ?? changedAt) < startedAt)) return [];
    return [
      {
        t,
        checkout: checkout.root,
        path,
        head,
        before,
        at,
        version,
        changedAt,
        clean: seen.has(path) ? undefined : true,
        sweeping: sweeps(call, path),
      },
    ];
  });
  recordSightings(board, sightings);
  settleOwn(board, { head, dirty }, began);
  if (dirty.length < Object.keys(call.seen).length) pruneDead(board);
}
