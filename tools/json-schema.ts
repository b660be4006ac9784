// `npm run schema` runs this file to rewrite inventory.schema.json.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import * as z from 'zod/mini';
import { proxySchema, sections } from '../src/inventory/schema.js';
import { SOURCE_NAMES } from '../src/proxy/sources/table.js';

export const SCHEMA_FILE = new URL('../inventory.schema.json', import.meta.url);

export function generateJsonSchema() {
  const inventory = z.strictObject({
    $schema: z.optional(z.string()),
    proxy: proxySchema(SOURCE_NAMES),
    ...sections,
  });
  const schema = z.toJSONSchema(inventory, {
    io: 'input',
    target: 'draft-7',
    override({ jsonSchema }) {
      // The validator's defaults are text, as all its input is. Editors should show `true` and `1`.
      if ('typedDefault' in jsonSchema) jsonSchema.default = jsonSchema.typedDefault;
      delete jsonSchema.typedDefault;
    },
  });
  return { title: 'wproxy inventory', ...schema };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  writeFileSync(SCHEMA_FILE, `${JSON.stringify(generateJsonSchema(), null, 2)}\n`);
}
