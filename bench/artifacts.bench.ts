// A verified put of 1 GB over HTTPS with 30 ms round trips, beside sha256sum, upload, download and sha256sum in turn.
// It needs about 8 GB of disk.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { startCloud } from '../test/support/webdav/cloud.ts';
import { curlIn } from './support/curl.ts';
import { benchSandbox, race, report } from './support/measure.ts';

const box = benchSandbox();
const block = randomBytes(2 ** 26);
const addGigabyte = () => Array.from({ length: 16 }, () => appendFileSync(box.path('big'), block));
const atExit = (cleanup: () => unknown) => process.on('exit', cleanup);

async function server(options: Parameters<typeof startCloud>[0]) {
  const cloud = await startCloud({ https: true, ...options }, atExit);
  await cloud.direct('MKCOL', '');
  return { cloud, terminal: box.with(cloud.env) };
}

const plain = await server({ delay: 30 });
const hashing = await server({ delay: 30, features: true });
const put = ({ terminal }: typeof plain) => ({
  run: () => terminal.majordomus('nc', 'put', 'big', 'big').exits(0),
});
const curl = curlIn(plain.terminal);
const sum = (file: string) => box.run('sha256sum', [file]).exits(0).stdout.slice(0, 64);
function byHand() {
  const before = sum('big');
  curl('-f', '-T', 'big', plain.cloud.url('big'));
  curl('-f', '-o', 'back', plain.cloud.url('big'));
  assert.equal(sum('back'), before);
}

addGigabyte();
const times = await race(1, { readBack: put(plain), serverHash: put(hashing), byHand: { run: byHand } }, 0);
report('put 1 GB, in chunks, hashed by the server', times.serverHash, 'sha256sum and curl', times.byHand, 1);
report('put 1 GB, read back', times.readBack, 'sha256sum and curl', times.byHand, 1);

addGigabyte();
box.write(
  'peak.cjs',
  "process.on('exit', () => console.error(/VmHWM:\\s*(\\d+)/.exec(require('fs').readFileSync('/proc/self/status', 'utf8'))[1]))",
);
const measured = plain.terminal.with({ NODE_OPTIONS: `--require ${box.path('peak.cjs')}` });
for (const words of ['put big big', 'get big back']) {
  const { stderr } = measured.majordomus('nc', ...words.split(' ')).exits(0);
  report(`peak memory, ${words.split(' ')[0]} 2 GB`, Number(stderr) / 1024, 'limit', 150, 1, 'MB');
}
process.exit();
