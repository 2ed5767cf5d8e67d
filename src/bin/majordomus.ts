#!/usr/bin/env node
// Hooks have a bundle of their own, so that they never load the argument parser.
const [command, ...rest] = process.argv.slice(2);
if (command === 'hook' && rest.length === 1 && !rest[0]?.startsWith('-')) require('./hook.cjs');
else void import('./cli.js' as string);
