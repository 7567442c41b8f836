"""Code that runs other code, or finds functions by name."""

from hookgate.analysis.python.objects import attribute, look_up, named
from hookgate.analysis.python.operations import as_entries, is_literal
from hookgate.analysis.python.registry import Invocation, acts, computes, watch, within
from hookgate.analysis.python.relevance import triggers_among, words_in
from hookgate.analysis.python.values import Ref, Value, carried

for _name in ("sys.modules", "globals", "locals", "__globals__", "__builtins__", "builtins", "__self__"):
    watch(_name)


@acts("exec eval timeit.timeit cProfile.run pdb.run")
def _exec(call: Invocation) -> Value:
    interpreter, scope = call.interpreter, call.scope
    value = call.arg(0)
    if call.callee.name not in ("exec", "eval") and not isinstance(value, str):
        return None
    code = call.text(0)
    if not is_literal(code) or code.strip() in scope.collector.decoded:
        interpreter.show(scope.interpret("python", code))
        return Ref("value", carried([code], scope))
    # Plain text shares the variables of the code around it.
    scope.collector.spend(8 * len(code))
    interpreter.scope = scope.nested()
    interpreter.live.add("print")
    source = code.strip().encode()
    result = interpreter.run(source, triggers_among(words_in(source)))
    scope.cwd, scope.env, interpreter.scope = interpreter.scope.cwd, interpreter.scope.env, scope
    return result


@acts("execfile runpy.run_path")
def _run_file(call: Invocation) -> Value:
    call.interpreter.show(call.scope.run_script(call.text(0, "path_name"), "python"))
    return None


@acts("*.spec_from_file_location *.SourceFileLoader")
def _load_file(call: Invocation) -> Value:
    call.interpreter.show(call.scope.run_script(call.text(1, "location", "path"), "python"))
    return call.result()


@acts(within("pickle dill cloudpickle", "loads load"))
def _unpickle(call: Invocation) -> Value:
    """A pickle can run anything, which matters when it comes from the network."""
    data = carried(call.args, call.scope)
    if any(source.kind == "network" for source in call.scope.collector.unknowns.sources([data])):
        call.scope.flow(data, "interpreter", "python")
    return call.result(data)


@acts("__import__ importlib.import_module importlib.__import__ pydoc.locate pkgutil.resolve_name")
def _import(call: Invocation) -> Value:
    name = call.text(0, "name")
    if not is_literal(name):
        return Ref("module")
    top_only = call.method == "__import__" and call.arg(3, "fromlist") is None
    return named(name.partition(".")[0] if top_only else name.replace(":", "."), call.scope)


@computes("getattr")
def _getattr(call: Invocation) -> Value:
    return look_up(call.arg(0), call.arg(1), call.scope)


@computes("*.__getattribute__")
def _getattribute(call: Invocation) -> Value:
    return look_up(call.callee.owner, call.arg(0), call.scope)


@computes("setattr")
def _setattr(call: Invocation) -> Value:
    call.interpreter.store_attribute(call.arg(0), call.text(1), call.arg(2))
    return None


@computes("globals().update locals().update")
def _update_variables(call: Invocation) -> Value:
    for name, value in (as_entries(call.arg(0), call.scope) | call.keywords).items():
        call.interpreter.bind(name, value)
    return None


@computes("vars")
def _vars(call: Invocation) -> Value:
    return attribute(call.args[0], "__dict__", call.scope) if call.args else Ref("globals()")
