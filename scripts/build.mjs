// Bundles the program into dist/. Packages under "dependencies" stay outside; all others are bundled.
import { build } from 'esbuild';
import { chmodSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { buildTeam } from './build-team.mjs';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const shared = {
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  outdir: 'dist',
  metafile: true,
  logLevel: 'warning',
  external: Object.keys(manifest.dependencies ?? {}),
};

rmSync('dist', { recursive: true, force: true });
const results = await Promise.all([
  // CommonJS starts sooner, and hooks start hundreds of times an hour.
  build({
    ...shared,
    entryPoints: ['src/bin/*.ts', 'src/hook.ts', 'src/sync-process.ts'],
    entryNames: '[name]',
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    define: { 'import.meta.dirname': '__dirname' },
    external: [...shared.external, './cli.js', './ncx.js', './hook.cjs'],
  }),
  build({
    ...shared,
    entryPoints: ['src/cli.ts', 'src/ncx.ts', 'src/team-worker.ts'],
    format: 'esm',
    splitting: true,
    banner: {
      js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
    },
  }),
  buildTeam(),
]);
for (const bin of Object.values(manifest.bin)) chmodSync(bin, 0o755);

const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const bundled = new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
const notices = [...bundled].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, 'utf8') : ''}`;
});
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', notices.join('\n\n'));
