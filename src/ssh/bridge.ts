import { fileURLToPath } from 'node:url';

export const BRIDGE = fileURLToPath(new URL('../../bin/ssh-bridge.js', import.meta.url));
