// Static files, so that the test can serve them itself.
export default { output: 'export' };
