// The server is the same peer as the session that started it.
import { basename } from 'node:path';
import { handle } from '../agents/handle.ts';
import { signalsOf } from '../agents/signals.ts';
import { openBoard } from '../board/board.ts';
import { ancestors, commandLineOf } from '../board/peers/process.ts';
import { findCheckout } from '../git/checkout.ts';
import { uniqueWord } from '../state/files.ts';
import type { Ran } from './run.ts';

const GO_BETWEEN = /^(sh|bash|dash|zsh|env|npm|npx|pnpm|pnpx|yarn|bunx|volta|mise)\b/;

/** The client's process: the nearest one above that is no shell and no package runner. */
function clientPid(): number | undefined {
  for (const { id } of ancestors()) {
    const [program = '', script = ''] = commandLineOf(id.pid).map((word) => basename(word));
    if (!GO_BETWEEN.test(program === 'node' ? script : program)) return id.pid;
  }
  return undefined;
}

/**
 * Claude Code tells a server its session's id, which `/clear` makes stale, and not its process, which lasts.
 * Where one client runs inside another, the variable that the server inherits names the outer one.
 */
export function adoptSession(): void {
  const { CLAUDE_CODE_SESSION_ID, CLAUDE_PID, CLAUDECODE, CLAUDE_PROJECT_DIR } = process.env;
  const startedByClient = CLAUDECODE && CLAUDE_PROJECT_DIR;
  if (CLAUDE_CODE_SESSION_ID && (startedByClient || !CLAUDE_PID))
    process.env.CLAUDE_PID = String(clientPid() ?? '');
}

/** What the repository's hooks reformat is the committer's change, as it is for a commit in its shell. */
export async function watchCommit(cwd: string, commit: () => Promise<Ran>): Promise<Ran> {
  const signals = signalsOf();
  const { session } = signals;
  const checkout = findCheckout(cwd);
  if (!session || !checkout || !(await openBoard(checkout, signals)).me.watched) return commit();
  const call = { session, cwd, call: uniqueWord(), command: 'majordomus commit' };
  const before = await handle({ kind: 'before-shell', ...call });
  const ran = await commit();
  const after = await handle({ kind: 'after-shell', ...call });
  const lines = [before, after].flatMap(({ context }) => context ?? []);
  if (lines.length === 0) return ran;
  const notices = [...((ran.document?.notices as string[] | undefined) ?? []), ...lines];
  return { ...ran, document: { ...ran.document, notices }, stderr: [ran.stderr, ...lines].join('\n') };
}
