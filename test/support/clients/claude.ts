import type { Terminal } from '../sandbox.ts';
import { tool } from '../tools.ts';
import { startSession } from './session.ts';

/** The real Claude Code client, headless, in this terminal's folder and scratch HOME. It idles between calls. */
export async function startClaude(terminal: Terminal, ...args: string[]) {
  const session = await startSession(terminal, 'claude-model.mjs', [
    tool('claude/node_modules/.bin/claude'),
    ...args,
  ]);
  return {
    ...session,
    /** Its name on the board, as the hook told it. */
    name: /you are (\S+)/.exec(session.context.join())?.[1] ?? '',
    bash: (command: string, more: object = {}) => session.call('Bash', { command, ...more }),
    write: (path: string, content: string) =>
      session.call('Write', { file_path: terminal.path(path), content }),
    async edit(path: string, old_string: string, new_string: string) {
      const file_path = terminal.path(path);
      await session.call('Read', { file_path });
      return session.call('Edit', { file_path, old_string, new_string });
    },
  };
}
