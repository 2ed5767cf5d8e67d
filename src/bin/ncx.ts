#!/usr/bin/env node
void import('./ncx.js' as string);
