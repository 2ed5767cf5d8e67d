// Builds dist/team/: the web page, and the embedded database's files, packed to a fraction of their size.
import { build } from 'esbuild';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { serialize } from 'node:v8';
import { brotliCompressSync, constants } from 'node:zlib';

const PGLITE = 'node_modules/@electric-sql/pglite';

export async function buildTeam() {
  const { version } = JSON.parse(readFileSync(`${PGLITE}/package.json`, 'utf8'));
  const cache = `node_modules/.cache/majordomus/pglite-${version}`;
  if (!existsSync(cache)) await packDatabase(cache);
  cpSync(cache, 'dist/team', { recursive: true });
  return build({
    entryPoints: ['page.tsx', 'page.css', 'index.html', 'icon.svg'].map((name) => `src/team/page/${name}`),
    loader: { '.html': 'copy', '.svg': 'copy' },
    outdir: 'dist/team',
    bundle: true,
    minify: true,
    target: ['chrome123', 'firefox120', 'safari17.5'],
    metafile: true,
    logLevel: 'warning',
  });
}

async function packDatabase(cache) {
  const draft = `${cache}.draft`;
  const cluster = `${draft}/cluster`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });
  const params = { [constants.BROTLI_PARAM_QUALITY]: 6, [constants.BROTLI_PARAM_LGWIN]: 24 };
  const pack = (name, data) => writeFileSync(`${draft}/${name}.br`, brotliCompressSync(data, { params }));
  for (const name of ['pglite.wasm', 'initdb.wasm', 'pglite.data'])
    pack(name, readFileSync(`${PGLITE}/dist/${name}`));

  const { PGlite } = await import('@electric-sql/pglite');
  await (await PGlite.create({ dataDir: cluster, initDbStartParams: ['--wal-segsize=1'] })).close();
  const contentOf = (file) => (statSync(file).isDirectory() ? null : readFileSync(file));
  const paths = readdirSync(cluster, { recursive: true }).sort();
  pack('cluster', serialize(paths.map((path) => [path, contentOf(`${cluster}/${path}`)])));
  rmSync(cluster, { recursive: true });
  renameSync(draft, cache);
}
