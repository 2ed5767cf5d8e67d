import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// `npm install --global` of a git URL runs this without the dev dependencies that the build needs.
if (!existsSync('node_modules/esbuild')) {
  execSync('npm ci --ignore-scripts --include=dev --global=false --prefix .', { stdio: 'inherit' });
}
await import('./build.mjs');
