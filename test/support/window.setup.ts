export { prepareWindow as setup } from '../../scripts/window.cjs';
