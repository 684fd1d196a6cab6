import { contextBridge, ipcRenderer } from 'electron';
import { CALL_CHANNEL, type Bridge } from '../../src-shared/ipc';

const bridge: Bridge = { call: (name, args) => ipcRenderer.invoke(CALL_CHANNEL, name, args) };

contextBridge.exposeInMainWorld('warpscope', bridge);
