import { InputError } from '../../src-shared/diagnostic';
import { MAX_BUSY_CYCLES } from './time';

export class TooLong extends InputError {
  constructor() {
    super(`a launch has more than the limit of ${MAX_BUSY_CYCLES.toLocaleString('en-US')} cycles to time in detail`);
  }
}
