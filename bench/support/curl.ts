import type { Terminal } from '../../test/support/sandbox.ts';

/** curl, logged in to the server of the terminal's settings, with the password kept out of its arguments. */
export function curlIn(terminal: Terminal) {
  const { NC_USER, NC_APP_PASSWORD, NODE_EXTRA_CA_CERTS } = terminal.env;
  const config = `user = "${NC_USER}:${NC_APP_PASSWORD}"\ncacert = "${NODE_EXTRA_CA_CERTS}"\nheader = "Expect:"`;
  return (...args: string[]) => terminal.run('curl', ['-sS', '-K', '-', ...args], config).exits(0);
}
