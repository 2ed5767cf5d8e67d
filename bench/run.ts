// Runs each bench/*.bench.ts in turn. Arguments narrow the files.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';

const filters = process.argv.slice(2);
const git = execFileSync('git', ['--version'], { encoding: 'utf8' }).trim();
console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}, ${git}`);
for (const file of readdirSync(import.meta.dirname).sort()) {
  if (!file.endsWith('.bench.ts') || (filters.length > 0 && !filters.some((text) => file.includes(text))))
    continue;
  console.log(`\n## ${file.replace('.bench.ts', '')}\n`);
  execFileSync(process.execPath, ['--import', 'tsx', join(import.meta.dirname, file)], { stdio: 'inherit' });
}
