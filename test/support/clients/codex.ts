import { type Terminal, until } from '../sandbox.ts';
import { tool } from '../tools.ts';
import { startSession, withLoopbackOnly } from './session.ts';

const codex = () => tool('codex/node_modules/.bin/codex');
const configOf = (terminal: Terminal) => `${terminal.env.HOME}/.codex/config.toml`;

/** Does what a user does at Codex's first start: trusts the project and, unless told not to, its hooks. */
export async function trustInCodex(terminal: Terminal, { hooks = true } = {}) {
  const project = `[projects.${JSON.stringify(terminal.cwd)}]\ntrust_level = "trusted"\n`;
  terminal.write(configOf(terminal), project);
  if (!hooks) return;
  // Only Codex knows the hash by which it remembers a hook.
  const server = withLoopbackOnly(terminal, [codex(), 'app-server']);
  const ask = (request: object) => server.child.stdin.write(`${JSON.stringify(request)}\n`);
  ask({ id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } });
  ask({ id: 2, method: 'hooks/list', params: { cwds: [terminal.cwd] } });
  const [line] = (await until(() => /^\{"id":2,.*\n/m.exec(server.seen.stdout)))!;
  await server.kill();
  const [found] = JSON.parse(line).result.data;
  const trusted = found.hooks.map(
    ({ key, currentHash }) => `[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`,
  );
  terminal.write(configOf(terminal), project + trusted.join(''));
  return found as { hooks: object[]; warnings: string[]; errors: object[] };
}

/** The real Codex client, headless, in this terminal's folder and scratch HOME. It idles between calls. */
export async function startCodex(terminal: Terminal, sandbox = 'danger-full-access', ...args: string[]) {
  // Its commands run in a login shell, whose system profile may set PATH anew.
  terminal.write(`${terminal.env.HOME}/.profile`, `PATH='${terminal.env.PATH}'\n`);
  const session = await startSession(terminal, 'codex-model.mjs', [codex(), '--sandbox', sandbox, ...args]);
  return {
    ...session,
    name: /you are (\S+)/.exec(session.context.join())?.[1] ?? '',
    bash: (cmd: string, more: object = {}) =>
      session.call('exec_command', { cmd, yield_time_ms: 30_000, ...more }),
    patch: (...lines: string[]) => session.call('apply_patch', { patch: patchOf(...lines) }),
  };
}

export const patchOf = (...lines: string[]) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');
