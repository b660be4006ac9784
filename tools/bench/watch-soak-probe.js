// Loaded into the CLI's process. It measures as a result is printed: the same point of every cycle.
import { fstatSync, readdirSync } from 'node:fs';
import { getHeapCodeStatistics } from 'node:v8';

const cycles = process.env.SOAK_CYCLES.split(',').map(Number);
const write = process.stdout.write.bind(process.stdout);
let cycle = 0;

process.stdout.write = (...args) => {
  if (cycles.includes(++cycle)) {
    globalThis.gc();
    const code = getHeapCodeStatistics();
    const codeBytes = code.code_and_metadata_size + code.bytecode_and_metadata_size;
    const dataBytes = process.memoryUsage().heapUsed - codeBytes;
    const sockets = readdirSync('/dev/fd').map(Number).filter(isOwnSocket).length;
    process.stderr.write(`sample ${JSON.stringify({ cycle, dataBytes, codeBytes, sockets })}\n`);
  }
  return write(...args);
};

function isOwnSocket(descriptor) {
  try {
    return descriptor > 2 && fstatSync(descriptor).isSocket();
  } catch {
    // The descriptor of the listing itself, closed by now.
    return false;
  }
}
