#!/usr/bin/env node
// OpenSSH's ssh runs this as its ProxyCommand and its askpass program. Both only connect ssh to the
// wproxy that started it, so that no secret is in a file, a variable or a command line.
import { connect } from 'node:net';

const [prompt] = process.argv.slice(2);
const { WPROXY_SSH_TUNNEL, WPROXY_SSH_PROMPTS } = process.env;
const socket = connect(prompt === undefined ? WPROXY_SSH_TUNNEL : WPROXY_SSH_PROMPTS);
if (prompt === undefined) process.stdin.pipe(socket);
else socket.write(`${prompt}\n`);
socket.pipe(process.stdout);
socket.on('error', () => process.exit(1)).on('close', () => process.stdin.destroy());
