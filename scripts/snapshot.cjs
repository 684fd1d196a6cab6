/**
 * conda-forge builds Node with no start-up snapshot and no cache of its compiled built-ins, which costs every process
 * and worker about 0.1 s. The snapshot made from this file supplies both, and then runs the script that it is given.
 */
require('node:v8').startupSnapshot.setDeserializeMainFunction(() => require('node:module').runMain(process.argv[1]));
