// Some libraries' types ask for Node's. This empty file answers, so that `Buffer` or `process` in web code is a type error.
