# Writes restride.mlir from the list in elements.def, with one line for each function.

function declare(form, shape, results) {
    printf "func.func private @restride_%s_%s_%s(%s, memref<?x%s, strided<[?], offset: ?>>) -> %s", \
        form, name, shape, memref, shape, results
    print " attributes {llvm.emit_c_interface}"
}

function strided(rank, element,    sizes, strides) {
    for (; rank > 0; rank--) {
        sizes = sizes "?x"
        strides = strides "?" (rank > 1 ? ", " : "")
    }
    return "memref<" sizes element ", strided<[" strides "], offset: ?>>"
}

function declare_take(integer) {
    printf "func.func private @restride_take_%s_%s(%s, %s, %s, i32)", \
        name, integer, strided(8, element), strided(5, element), strided(4, integer)
    print " attributes {llvm.emit_c_interface}"
}

BEGIN {
    FS = "[(,]"
    split("i32 i64 index", shapes, " ")
    print "// The functions of librestride-mlir. `restride declare` puts those that a program calls"
    print "// into it. The manual's mlir.md says what they do."
}

/^ELEMENT\(/ {
    name = $2
    element = name ~ /^complex_/ ? "complex<" substr(name, 9) ">" : name
    memref = "memref<*x" element ">"
    print ""
    for (k = 1; k <= 3; k++) {
        declare("reshape", shapes[k], memref)
        declare("view", shapes[k], "(" memref ", i1)")
        declare_take(shapes[k])
    }
}
