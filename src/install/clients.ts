// Each coding client's hook settings, as data.
import { homedir } from 'node:os';
import { join } from 'node:path';

/** One entry in a client's list for an event. */
export interface HookEntry {
  event: string;
  value: object;
}

export interface Client {
  /** As in `majordomus hook NAME`. */
  name: string;
  title: string;
  /** One person's settings for a checkout, and the team's, relative to the root. They may be one file. */
  localFile: string;
  sharedFile: string;
  userFile(): string;
  /** Whether, in a linked worktree, the client also reads the main checkout's local file. */
  readsMainCheckout?: boolean;
  /** Whether the client accepts comments in its JSON. */
  readsComments?: boolean;
  /** Top-level keys that a file needs beside `hooks`. */
  required?: Record<string, unknown>;
  /** They go under `hooks.<event>`. */
  entries: HookEntry[];
}

/** Every command of ours contains this. */
export const LAUNCHER = 'majordomus/install/agent.sh';

/**
 * The shell command for a client's settings. It names no path of one machine, and does nothing where `init` was
 * not run. So local, shared and user settings hold the same text, which Claude Code runs once.
 */
export function launch(...words: string[]): string {
  // A bare repository can be committed inside another, and must not choose what we run.
  const git = 'git -C "${CLAUDE_PROJECT_DIR:-.}" -c safe.bareRepository=explicit';
  const find = `f=$(${git} rev-parse --path-format=absolute --git-common-dir 2>/dev/null)/${LAUNCHER}`;
  return `${find}; [ -f "$f" ] && exec /bin/sh "$f" ${words.join(' ')}; cat >/dev/null`;
}

const EDITS = 'Write|Edit|MultiEdit|NotebookEdit';

function claudeEntry(event: string, matcher?: string, ...condition: string[]): HookEntry {
  const hooks = [{ type: 'command', command: launch('claude', ...condition), timeout: 60 }];
  return { event, value: { ...(matcher && { matcher }), hooks } };
}

export const CLIENTS: Client[] = [
  {
    name: 'claude',
    title: 'Claude Code',
    localFile: '.claude/settings.local.json',
    sharedFile: '.claude/settings.json',
    readsMainCheckout: true,
    userFile: () => join(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), 'settings.json'),
    entries: [
      claudeEntry('SessionStart'),
      claudeEntry('UserPromptSubmit'),
      claudeEntry('PreToolUse', `${EDITS}|Bash`),
      ...['PostToolUse', 'PostToolUseFailure'].flatMap((event) => [
        claudeEntry(event, EDITS),
        claudeEntry(event, 'Bash', 'if-foreground-call'),
      ]),
      claudeEntry('PostToolBatch', undefined, 'if-foreground-call'),
      claudeEntry('SubagentStop', undefined, 'if-foreground-call'),
      claudeEntry('Stop', undefined, 'if-any-call'),
      claudeEntry('SessionEnd'),
    ],
  },
];
