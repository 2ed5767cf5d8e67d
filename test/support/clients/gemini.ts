import { existsSync } from 'node:fs';
import type { Terminal } from '../sandbox.ts';
import { tool } from '../tools.ts';
import { startSession } from './session.ts';

/** The real Gemini client, headless, in this terminal's folder, which it trusts. It idles between calls. */
export async function startGemini(terminal: Terminal, ...args: string[]) {
  const settings = {
    security: { auth: { selectedType: 'gemini-api-key' } },
    privacy: { usageStatisticsEnabled: false },
  };
  const home = terminal.in(`${terminal.env.HOME}/.gemini`);
  const others = existsSync(home.path('settings.json')) ? JSON.parse(home.read('settings.json')) : {};
  home.write('settings.json', JSON.stringify({ ...others, ...settings }));
  home.write('trustedFolders.json', JSON.stringify({ [terminal.cwd]: 'TRUST_FOLDER' }));
  const session = await startSession(terminal, 'gemini-model.mjs', [
    tool('gemini/node_modules/.bin/gemini'),
    ...args,
  ]);
  return {
    ...session,
    name: /you are (\S+)/.exec(session.context.join())?.[1] ?? '',
    bash: (command: string, more: object = {}) => session.call('run_shell_command', { command, ...more }),
    write: (file_path: string, content: string) => session.call('write_file', { file_path, content }),
    edit: (file_path: string, old_string: string, new_string: string) =>
      session.call('replace', { file_path, old_string, new_string, instruction: 'Replace it.' }),
  };
}
