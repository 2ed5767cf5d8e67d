// A repository of a given size with live agents, on the packed and installed package.
import { randomUUID } from 'node:crypto';
import { spawn } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { PROJECT, type Terminal } from '../../test/support/sandbox.ts';
import { benchSandbox } from './measure.ts';

/** A sandbox whose `majordomus` is installed from the tarball, beside these packages from npm. */
export function installed(...packages: string[]) {
  const box = benchSandbox();
  const npm = box.with({ ...process.env, CI: 'true' });
  // Without scripts, which would build again, and let hook managers install themselves.
  const [{ filename }] = JSON.parse(
    npm.run('npm', ['pack', '--json', '--ignore-scripts', PROJECT]).exits(0).stdout,
  );
  npm
    .run('npm', [
      'install',
      '--prefix',
      'packages',
      '--no-audit',
      '--ignore-scripts',
      `./${filename}`,
      ...packages,
    ])
    .exits(0);
  return box.with({ PATH: [box.path('packages/node_modules/.bin'), box.env.PATH].join(delimiter) });
}

export const fileName = (number: number) => `src/d${Math.floor(number / 20)}/f${number}.ts`;
const body = (number: number) =>
  Array.from({ length: 60 }, (_, line) => `export const v${line} = ${number};\n`).join('');

/** A repository of this many source files, 20 to a folder. */
export function sizedRepository(box: Terminal, name: string, files: number) {
  box.git('init', '-q', name);
  const repo = box.in(name);
  const entries = Array.from(
    { length: files },
    (_, at) => `M 100644 inline ${fileName(at)}\ndata ${body(at).length}\n${body(at)}\n`,
  );
  const commit =
    'commit refs/heads/main\ncommitter Bench <bench@example.com> 1700000000 +0000\ndata 6\nStart\n';
  repo.run('git', ['fast-import', '--quiet'], commit + entries.join('')).exits(0);
  repo.git('reset', '-q', '--hard');
  // Files as old as the index are read again by every git command.
  repo.sh('sleep 1.1 && git update-index -q --really-refresh --force-write-index').exits(0);
  return repo;
}

/** A live Claude Code session, played through the commands that `init` put into the settings. */
export function benchAgent(repo: Terminal) {
  const client = spawn('sleep', ['7200'], { stdio: 'ignore' });
  client.unref();
  process.setMaxListeners(0).on('exit', () => client.kill());
  const session_id = randomUUID();
  const terminal = repo.with({
    CLAUDE_CODE_SESSION_ID: session_id,
    CLAUDE_PID: String(client.pid),
    CLAUDE_PROJECT_DIR: repo.cwd,
  });
  const hookFile = join(repo.read('.git/majordomus/install/paths').split('\n')[1]);
  const hook = (hook_event_name: string, fields: object = {}) =>
    terminal
      .run(
        'node',
        [hookFile, 'claude'],
        JSON.stringify({ session_id, cwd: repo.cwd, hook_event_name, ...fields }),
      )
      .exits(0);
  hook('SessionStart');
  /** A shell command that changes these files. */
  const change = (paths: string[]) => {
    const call = {
      tool_name: 'Bash',
      tool_use_id: randomUUID(),
      tool_input: { command: `sed -i '1i x' ${paths.join(' ')}` },
    };
    hook('PreToolUse', call);
    for (const path of paths) repo.write(path, `// ${randomUUID()}\n${repo.read(path)}`);
    hook('PostToolUse', call);
  };
  return { terminal, hook, change };
}
