export { evaluateMapping } from './evaluate-mapping';
export { searchMappings } from './search-mappings';
