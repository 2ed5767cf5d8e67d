// Sends an agent's event to the board of each checkout that it concerns.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Board, readBoard } from '../board/board.ts';
import { sessionKey } from '../board/peers/identity.ts';
import { publishSoon } from '../board/machines.ts';
import { depart, firstTelling, join } from '../board/peers/membership.ts';
import { pruneDead } from '../board/tidy.ts';
import { DEFAULTS, loadConfig } from '../config/config.ts';
import { Failure } from '../failure.ts';
import { type Checkout, findCheckout, isSubmodule, realFolder } from '../git/checkout.ts';
import { collect, send, showLetter } from '../mail/mail.ts';
import type { Effect } from '../shell/effect.ts';
import { workDone } from '../start/work-done.ts';
import { printable } from '../text/printable.ts';
import { noteAbroad } from './abroad.ts';
import { afterEdit, beforeEdit } from './edits.ts';
import type { AgentEvent, Reply } from './event.ts';
import { greeting } from './greeting.ts';
import { makeUpLostEnds } from './lost-ends.ts';
import { makeUpLostStart } from './lost-start.ts';
import { denialOf, withNotices } from './lost-work.ts';
import { afterShell, beforeShell, closeCalls, ownCalls } from './shell-calls.ts';
import { signalsOf } from './signals.ts';

// Claude Code shows the model only the start of a hook's words past 10,000 characters.
const ROOM_FOR_MAIL = 8000;

export async function handle(event: AgentEvent): Promise<Reply> {
  const effect =
    'command' in event
      ? (await import('../shell/read-command.ts')).readCommand(event.command, event.cwd)
      : undefined;
  workDone.add(`${event.kind} ${effect?.writes}`);
  const signals = signalsOf({ session: event.session });
  const open = async (checkout: Checkout): Promise<Board> => {
    // A broken config must not stop writes from being seen.
    const config = await loadConfig(checkout.root).catch((error: unknown) => ({
      ...DEFAULTS,
      warnings: [Failure.from(error).message],
    }));
    return readBoard(checkout, config, signals);
  };
  if (event.kind === 'before-shell') {
    const deny = await denialOf(event, effect, open);
    if (deny) return { deny };
  }
  const context: string[] = [];
  for (const checkout of checkoutsOf(event, effect)) {
    if (event.kind === 'session-start' || (effect && effect.writes !== 'nothing'))
      (await import('../install/mend.ts')).mendHooks(checkout);
    noteAbroad(event, checkout);
    const board = await open(checkout);
    const { config } = board;
    const idle = event.kind === 'calls-over' && ownCalls(board).length === 0;
    const lines = withNotices(board, event, () => act(board, event, effect));
    if (event.deaf) sayLater(board, lines);
    else context.push(...lines);
    if (!event.kind.startsWith('before-') && effect?.writes !== 'nothing' && !idle) await publishSoon(board);
    if (event.deaf || event.kind === 'turn-end' || !board.me.peer?.live) continue;
    context.push(...mailFor(board));
    for (const warning of config.warnings)
      if (firstTelling(board, warning)) context.push(`majordomus: ${printable(warning)}`);
  }
  return { context: context.join('\n') || undefined };
}

function sayLater({ checkout, me }: Board, lines: string[]): void {
  for (const line of lines.flatMap((each) => each.split('\n')))
    send(checkout, me.name, { text: line.replace(/^majordomus: /, '') });
}

/** The letters to the session, also under the names that it has taken with `--as`. */
function mailFor({ checkout, me, peers, signals: { session } }: Board): string[] {
  const aliases = peers.filter((peer) => session && peer.sessions.includes(sessionKey(session)));
  const names = new Set([me.name, ...aliases.map(({ name }) => name)]);
  return [...names].flatMap((name) => collect(checkout, name, ROOM_FOR_MAIL / names.size)).map(showLetter);
}

/** The checkouts that an event writes in or, failing that, happens in. Other repositories count only if they have a board. */
function checkoutsOf(event: AgentEvent, effect: Effect | undefined): Checkout[] {
  const home = findCheckout(event.cwd) ?? (event.project ? findCheckout(event.project) : undefined);
  const files =
    'edits' in event ? event.edits.map(({ file }) => file) : (effect?.names.map(({ path }) => path) ?? []);
  const opens = event.kind === 'before-shell' || 'edits' in event;
  const folders = [
    ...files.map((file) => dirname('edits' in event ? realFolder(file) : file)),
    ...(effect?.folders ?? []),
    ...(opens ? [] : [event.cwd, event.project ?? event.cwd]),
  ];
  const found = [...new Set(folders)].flatMap((folder) => findCheckout(folder) ?? []);
  // A commit in a submodule changes the pointer in the checkout around it.
  if (effect?.commits)
    found.push(...found.flatMap((inner) => (isSubmodule(inner) && findCheckout(dirname(inner.root))) || []));
  const ours = found.filter(({ stateDir }) => stateDir === home?.stateDir || existsSync(stateDir));
  // One board closes the calls of all its worktrees.
  const distinct = new Map(
    ours.toReversed().map((checkout) => [opens ? checkout.root : checkout.stateDir, checkout]),
  );
  if (home && (distinct.size === 0 || distinct.has(home.stateDir))) distinct.set(home.stateDir, home);
  return [...distinct.values()];
}

/** Gives the lines for the agent's context. */
function act(board: Board, event: AgentEvent, effect: Effect | undefined): string[] {
  const writes = 'edits' in event || (event.kind === 'before-shell' && effect?.writes !== 'nothing');
  // After `leave`, only a write or a new session brings the peer back.
  const returns = writes || event.kind === 'session-start';
  if (returns || (!board.me.peer?.leftAt && event.kind !== 'session-end')) join(board, { watched: true });

  makeUpLostEnds(board, event);
  closeCalls(board, event);
  switch (event.kind) {
    case 'session-start':
      pruneDead(board);
      return [greeting(board)];
    case 'before-edit':
      return beforeEdit(board, event);
    case 'after-edit':
      afterEdit(board, event);
      return [];
    case 'before-shell':
      return effect ? beforeShell(board, event, effect) : [];
    case 'after-shell':
      if (effect) makeUpLostStart(board, event, effect);
      afterShell(board, event);
      return [];
    default:
      if (event.kind === 'session-end') depart(board);
      return [];
  }
}
