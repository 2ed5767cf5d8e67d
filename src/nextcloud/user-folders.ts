import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

export type Env = Record<string, string | undefined>;

export function userConfigFolder(env: Env): string {
  return xdgFolder(env, 'XDG_CONFIG_HOME', '.config');
}

/** For what belongs to the account and to no repository. */
export function userStateFolder(env: Env): string {
  return xdgFolder(env, 'XDG_STATE_HOME', '.local/state');
}

function xdgFolder(env: Env, variable: string, fallback: string): string {
  const chosen = env[variable];
  // A relative one would lie in the repository, whose files never choose a server.
  return join(chosen && isAbsolute(chosen) ? chosen : join(env.HOME || homedir(), fallback), 'majordomus');
}
