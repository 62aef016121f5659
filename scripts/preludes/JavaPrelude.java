// Writes src/lang/java/std.prelude: the signatures of the JDK's most used types.
//
//   java JavaPrelude.java > ../../src/lang/java/std.prelude        # JDK 25

import java.lang.reflect.*;
import java.util.*;
import java.util.stream.*;

public class JavaPrelude {
    /** Each with all its public supertypes. A list is in order of packages. */
    static final String TYPES = """
        java.io BufferedReader BufferedWriter ByteArrayInputStream ByteArrayOutputStream File FileInputStream
            FileNotFoundException FileOutputStream FilterInputStream FilterOutputStream IOException InputStreamReader
            OutputStreamWriter PrintStream PrintWriter StringReader StringWriter UncheckedIOException
        java.lang ArithmeticException AssertionError Boolean Byte Character Class ClassCastException ClassLoader
            ClassNotFoundException Cloneable Double Enum Float IllegalAccessException IllegalArgumentException
            IllegalStateException IndexOutOfBoundsException Integer InterruptedException LinkageError Long Math
            NoSuchMethodException NullPointerException NumberFormatException Record Short String StringBuilder System
            Thread ThreadLocal UnsupportedOperationException Void
        java.lang.annotation Annotation
        java.lang.ref SoftReference WeakReference ReferenceQueue
        java.lang.reflect Constructor Field GenericArrayType InvocationHandler InvocationTargetException Method Parameter
            ParameterizedType TypeVariable WildcardType
        java.math BigDecimal BigInteger
        java.net URI URL
        java.nio ByteBuffer
        java.nio.charset Charset StandardCharsets
        java.nio.file Files Path Paths
        java.time Duration Instant
        java.util AbstractMap ArrayDeque ArrayList Arrays Collections EnumMap EnumSet Enumeration IdentityHashMap
            LinkedHashMap LinkedHashSet LinkedList ListIterator Locale NoSuchElementException Objects Optional
            OptionalDouble OptionalInt OptionalLong PriorityQueue Properties ServiceLoader Spliterator Stack TreeMap
            TreeSet UUID WeakHashMap Comparator Map$Entry AbstractMap$SimpleEntry AbstractMap$SimpleImmutableEntry
        java.util.concurrent AbstractExecutorService ArrayBlockingQueue Callable CancellationException CompletableFuture
            ConcurrentHashMap ConcurrentLinkedDeque ConcurrentLinkedQueue ConcurrentSkipListMap CopyOnWriteArrayList
            CopyOnWriteArraySet ExecutionException Executors LinkedBlockingQueue ScheduledExecutorService ScheduledFuture
            ThreadFactory TimeUnit TimeoutException FutureTask
        java.util.concurrent.atomic AtomicBoolean AtomicInteger AtomicLong AtomicReference AtomicReferenceArray
        java.util.concurrent.locks Condition ReadWriteLock ReentrantLock
        java.util.function BiConsumer BiPredicate BinaryOperator BooleanSupplier Consumer DoubleConsumer DoubleFunction
            DoubleSupplier IntConsumer IntFunction IntPredicate IntSupplier IntUnaryOperator LongConsumer LongFunction
            LongSupplier ObjIntConsumer Predicate Supplier ToDoubleFunction ToIntFunction ToLongFunction UnaryOperator
        java.util.regex Matcher Pattern
        java.util.stream Collector Collectors DoubleStream IntStream LongStream Stream StreamSupport
        """;

    static final String BUILT_IN = """
        package java.lang;
        final class __void{} final class __boolean{} final class __byte{} final class __char{} final class __short{}
        final class __int{} final class __long{} final class __float{} final class __double{}
        final class __array<T> implements Cloneable,Serializable{int length;T[] clone();}
        """;

    static final Set<Class<?>> LISTED = new TreeSet<>(
            Comparator.comparing((Class<?> type) -> type.getPackageName()).thenComparing(Class::getName));

    static boolean isSeen(int modifiers) {
        return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
    }

    static Class<?> erased(Type type) {
        return type instanceof ParameterizedType generic ? (Class<?>) generic.getRawType() : (Class<?>) type;
    }

    /** A supertype that users cannot name gives way to its own. */
    static Stream<Type> supertypes(Class<?> type) {
        return Stream.concat(Stream.ofNullable(type.getGenericSuperclass()), Stream.of(type.getGenericInterfaces()))
                .filter(base -> !erased(base).getPackageName().matches("java.lang.(constant|invoke)"))
                .flatMap(base -> isSeen(erased(base).getModifiers()) ? Stream.of(base) : supertypes(erased(base)))
                .distinct();
    }

    static void list(Class<?> type) {
        if (LISTED.add(type)) supertypes(type).forEach(base -> list(erased(base)));
    }

    static String all(Type[] types, String separator) {
        return Stream.of(types).map(JavaPrelude::spell).collect(Collectors.joining(separator));
    }

    static String spell(Type type) {
        return switch (type) {
            case Class<?> plain when plain.isArray() -> spell(plain.getComponentType()) + "[]";
            case Class<?> plain when plain.isMemberClass() -> spell(plain.getEnclosingClass()) + "." + plain.getSimpleName();
            case Class<?> plain -> plain.getSimpleName();
            case ParameterizedType generic -> spell(generic.getRawType()) + "<" + all(generic.getActualTypeArguments(), ",") + ">";
            case GenericArrayType array -> spell(array.getGenericComponentType()) + "[]";
            case WildcardType wild when wild.getLowerBounds().length > 0 -> spell(wild.getLowerBounds()[0]);
            case WildcardType wild -> wild.getUpperBounds()[0] == Object.class ? "?" : spell(wild.getUpperBounds()[0]);
            default -> type.getTypeName();
        };
    }

    static String generics(TypeVariable<?>[] parameters) {
        return parameters.length == 0 ? "" : Stream.of(parameters)
                .map(it -> it.getName() + (it.getBounds()[0] == Object.class ? "" : " extends " + all(it.getBounds(), "&")))
                .collect(Collectors.joining(",", "<", ">"));
    }

    static String parameters(Executable code) {
        Type[] types = code.getGenericParameterTypes();
        return IntStream.range(0, types.length).mapToObj(at -> {
            boolean isRest = code.isVarArgs() && at == types.length - 1;
            return (isRest ? spell(types[at]).replaceFirst("\\[]$", "...") : spell(types[at]) + " ") + (char) ('a' + at);
        }).collect(Collectors.joining(",", "(", ")"));
    }

    /** Whether a supertype says the same. A class must still show that it has what an interface asks for. */
    static boolean isRepeated(Method method, Class<?> in, Class<?> below) {
        return supertypes(below).map(JavaPrelude::erased).anyMatch(base -> isRepeated(method, in, base)
                || Stream.of(base.getDeclaredMethods()).anyMatch(other -> other.getName().equals(method.getName())
                        && isSeen(other.getModifiers()) && !Modifier.isStatic(other.getModifiers()) && !other.isSynthetic()
                        && Arrays.equals(other.getParameterTypes(), method.getParameterTypes())
                        && other.getReturnType() == method.getReturnType()
                        && (in.isInterface() ? !method.isDefault() : !base.isInterface() || Modifier.isFinal(in.getModifiers()))));
    }

    static boolean isRare(Executable code) {
        return code.getDeclaringClass() == Arrays.class && parameters(code).matches(".*(short|float|boolean|double|long)\\[.*")
                || code.isAnnotationPresent(Deprecated.class) && Modifier.isFinal(code.getDeclaringClass().getModifiers())
                || code.getParameterCount() > 6 && Modifier.isStatic(code.getModifiers()) && !code.getName().equals("of")
                || code.getDeclaringClass() == Character.class && code.getName().matches("(get|code|offset|reverse).*");
    }

    static Stream<String> members(Class<?> type) {
        Stream<String> fields = Stream.of(type.getDeclaredFields()).filter(it -> isSeen(it.getModifiers()))
                .filter(it -> type != Character.class || it.getName().matches("M(IN|AX)_.*"))
                .collect(Collectors.groupingBy(it -> spell(it.getGenericType()),
                        Collectors.mapping(Field::getName, Collectors.joining(","))))
                .entrySet().stream().map(it -> it.getKey() + " " + it.getValue() + ";");
        // Only a constructor that settles a type argument, or types a lambda, tells anything.
        Stream<String> constructors = Stream.of(type.getDeclaredConstructors())
                .filter(it -> isSeen(it.getModifiers()) && type.getTypeParameters().length > 0)
                .map(it -> type.getSimpleName() + parameters(it) + "{}");
        Stream<String> methods = Stream.of(type.getDeclaredMethods())
                .filter(it -> isSeen(it.getModifiers()) && !isRare(it))
                .filter(it -> it.isSynthetic() ? isOfHiddenBase(it) : !isRepeated(it, type, type))
                .map(it -> (Modifier.isStatic(it.getModifiers()) ? "static " : it.isDefault() ? "default " : "")
                        + generics(it.getTypeParameters()) + spell(it.getGenericReturnType()) + " " + it.getName() + parameters(it) + ";");
        return Stream.of(fields, constructors, methods).flatMap(Stream::sorted);
    }

    static boolean isOfHiddenBase(Method bridge) {
        Class<?> base = bridge.getDeclaringClass().getSuperclass();
        return base != null && !isSeen(base.getModifiers()) && (bridge.getReturnType().isPrimitive() || bridge.getReturnType() == String.class);
    }

    static void write(Class<?> type) {
        List<String> bases = supertypes(type).filter(it -> it != Object.class).map(JavaPrelude::spell).toList();
        // A reader tells the superclass from the interfaces by what each declares itself to be.
        String heritage = bases.isEmpty() ? "" : (type.isInterface() ? " extends " : " implements ") + String.join(",", bases);
        System.out.println((type.isMemberClass() ? "static " : "") + (Modifier.isFinal(type.getModifiers()) ? "final " : "")
                + (type.isInterface() ? "interface " : "class ") + type.getSimpleName() + generics(type.getTypeParameters()) + heritage + "{");
        StringBuilder line = new StringBuilder();
        members(type).forEach(member -> {
            if (line.length() > 0 && line.length() + member.length() > 160) {
                System.out.println(line);
                line.setLength(0);
            }
            line.append(member);
        });
        if (line.length() > 0) System.out.println(line);
        LISTED.stream().filter(it -> it.getEnclosingClass() == type).forEach(JavaPrelude::write);
        System.out.println("}");
    }

    public static void main(String[] arguments) throws ClassNotFoundException {
        String scope = "";
        for (String word : TYPES.strip().split("\\s+")) {
            if (word.startsWith("java.")) scope = word;
            else list(Class.forName(scope + "." + word));
        }
        System.out.print("// Generated by scripts/preludes/JavaPrelude.java.\n" + BUILT_IN);
        for (Class<?> type : LISTED) {
            if (!type.getPackageName().equals(scope)) System.out.println("package " + (scope = type.getPackageName()) + ";");
            if (!type.isMemberClass()) write(type);
        }
    }
}
