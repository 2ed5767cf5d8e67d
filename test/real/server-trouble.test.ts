import assert from 'node:assert/strict';
import { test } from '../support/test.ts';
import { account } from '../support/webdav/account.ts';
import { startCloud } from '../support/webdav/cloud.ts';

test('a wrong password is tried once across commands, until it changes, and is stored nowhere', async () => {
  const { cloud, bob } = await account();
  const stale = bob.with({ NC_APP_PASSWORD: 'stale-secret' });
  for (const words of ['nc init', 'task claim', 'nc selftest']) {
    const { stderr } = stale.majordomus(...words.split(' ')).exits(12);
    assert.match(stderr, /refused the password/);
    assert.doesNotMatch(stderr, /stale-secret/);
  }
  assert.equal((await cloud.requests()).length, 1);
  bob.sh('grep -r stale-secret home').exits(1);
  bob.majordomus('nc', 'init').exits(0);
});

test('a redirect is never followed, and a login page is no success', async () => {
  const { cloud, bob } = await account();
  const other = await startCloud();
  bob.write('a', 'a');
  await cloud.faults({ answer: { status: 307, headers: { Location: `${other.url('a')}?token=t` } } });
  assert.match(bob.majordomus('nc', 'status', 'a').exits(12).stderr, /redirects to http:[^?]*\(307\)/);
  assert.deepEqual(await other.requests(), []);
  await cloud.faults({ answer: { status: 200, body: '<html>Sign in</html>' } });
  for (const words of ['nc status a', 'nc get a b', 'task claim'])
    assert.match(bob.majordomus(...words.split(' ')).exits(12).stderr, /not WebDAV/);
});

test('an error page that repeats the password does not put it in our output', async () => {
  const { cloud, bob } = await account();
  await cloud.faults({
    answer: { status: 403, body: `<s:message>${cloud.env.NC_APP_PASSWORD}</s:message>` },
  });
  assert.ok(!bob.majordomus('nc', 'ls').exits(12).stderr.includes(cloud.env.NC_APP_PASSWORD));
});

test('HTTPS needs a certificate that is trusted', async () => {
  const { cloud, bob } = await account({ https: true, delay: 2 });
  const { stderr } = bob.with({ NODE_EXTRA_CA_CERTS: undefined }).majordomus('task', 'claim').exits(12);
  assert.match(stderr, /certificate.*NODE_EXTRA_CA_CERTS/s);
  assert.deepEqual(await cloud.requests(), []);
  bob.majordomus('nc', 'selftest', '--online').exits(0);
});

test('a busy server is tried again, no sooner than it asks', async () => {
  const { cloud, client } = await account();
  const busy = (status: number, headers = {}) => ({ answer: { status, headers }, times: 1 });
  await cloud.faults(busy(423), busy(503), busy(429, { 'Retry-After': '2' }));
  const started = Date.now();
  await client.write('a', 'a');
  assert.ok(Date.now() - started >= 2000);
  assert.equal(await cloud.read('a'), 'a');
});

test('retries are bounded, and a full disk or a long Retry-After gets none', async () => {
  const { cloud, bob } = await account();
  bob.write('a', 'a');
  for (const [fault, cause, requests] of [
    [{ cut: 'before' }, /cannot reach.*ECONNRESET/, 6],
    [{ answer: { status: 503 } }, /maintenance/, 6],
    [{ answer: { status: 507 } }, /out of storage/, 1],
    [{ answer: { status: 429, headers: { 'Retry-After': '1800' } } }, /throttling.*1800 s/, 1],
  ] as const) {
    await cloud.faults(fault);
    assert.match(bob.majordomus('nc', 'status', 'a').exits(12).stderr, cause);
    assert.equal((await cloud.requests()).length, requests);
  }
});

test('a silent server is given up on', async () => {
  const { cloud, client } = await account();
  await cloud.faults({ hang: 'before' });
  const request = client.request({ method: 'GET', url: client.url('a'), silence: 200 }, [200]);
  await assert.rejects(request, { code: 12, message: /no answer for/ });
});
