export { evaluateMapping } from './evaluate-mapping';
