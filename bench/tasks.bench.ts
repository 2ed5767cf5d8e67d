// A task's send, claim and done over HTTPS with 30 ms round trips, beside the same requests with one curl call each.
import assert from 'node:assert/strict';
import { startCloud } from '../test/support/webdav/cloud.ts';
import { curlIn } from './support/curl.ts';
import { benchSandbox, race, report } from './support/measure.ts';

const cloud = await startCloud({ https: true, delay: 30 }, (cleanup) => process.on('exit', cleanup));
const bob = benchSandbox().with({ ...cloud.env, NC_AGENT: 'bob' });
const curl = curlIn(bob);
bob.write('task.md', `---\ntitle: Fix the footer\n---\n${'It overlaps the last row.\n'.repeat(40)}`);
bob.majordomus('nc', 'init').exits(0);

function ours() {
  bob.majordomus('task', 'send', 'bob', 'task.md').exits(0);
  const { task } = bob.majordomus('task', 'claim', '--json').exits(0).json;
  bob.majordomus('task', 'done', task).exits(0);
}

await cloud.faults();
ours();
const requests = await cloud.requests();

function replay() {
  for (const { method, path, headers, status } of requests) {
    const sent = ['destination', 'overwrite', 'depth'].flatMap((name) =>
      headers[name] ? ['-H', `${name}: ${headers[name]}`] : [],
    );
    const body = method === 'PUT' ? ['--data-binary', '@task.md'] : [];
    const { stdout } = curl(
      '-X',
      method,
      ...sent,
      ...body,
      '-o',
      'reply',
      '-w',
      '%{http_code}',
      cloud.env.NC_BASE + path,
    );
    assert.equal(stdout[0], String(status)[0], `${method} ${path}`);
  }
}

const emptyDone = async () => (
  await cloud.direct('DELETE', 'tasks/bob/done/'),
  cloud.direct('MKCOL', 'tasks/bob/done')
);
const times = await race(9, { ours: { run: ours }, curl: { before: emptyDone, run: replay } });
report('send, claim and done', times.ours, `the same ${requests.length} requests by curl`, times.curl, 0.5);
process.exit();
